;;; ctx-notes.el --- Write and change notes  -*- lexical-binding: t; -*-

;;; Commentary:

;; A note may hold a secret that the server will blank, so it stays out of the prompt's history.

;;; Code:

(require 'ctx-pick)

(defvar-keymap ctx-note-map
  :doc "The keys for typing a note."
  :parent minibuffer-local-map
  "C-j" #'newline)

(defun ctx--read-note (&optional text)
  "Ask for the text of a note, starting from TEXT."
  (let ((answer (read-from-minibuffer "Note (C-j for a new line): " text ctx-note-map nil t nil t)))
    (if (string-blank-p answer) (user-error "The note is empty") answer)))

(defun ctx--pick-note (prompt)
  "Ask with PROMPT for a note."
  (ctx--pick prompt "ctx.note.list" :empty "No notes yet"
             :name (lambda (note) (ctx--one-line (plist-get note :text)))
             :detail (lambda (note)
                       (let ((place (plist-get note :place)))
                         (ctx--join (and (eq (plist-get note :pinned) t) "pinned")
                                    (and place (ctx--where place))
                                    (ctx--loss place))))))

(defun ctx--send-note (command argument done)
  "Run COMMAND with ARGUMENT and say DONE.  If it is refused, keep its text."
  (ctx-execute command argument
               (lambda (_note) (message "%s" done))
               (lambda (error)
                 (kill-new (plist-get argument :text))
                 (message "ctx: %s  Your text is on the kill ring" (plist-get error :message)))))

(defun ctx-note-add (text &optional here pin)
  "Add the note TEXT to the task, under PIN.
With a prefix argument HERE, it is tied to this line and shown there."
  (interactive (progn (when current-prefix-arg (ctx--insist-on-cursor))
                      (ctx--asking "ctx.note.add" (ctx--read-note) current-prefix-arg)))
  (when here (ctx--insist-on-cursor))
  (ctx--send-note "ctx.note.add" `(:text ,text ,@(and here '(:here t)) ,@pin) "Noted"))

(defun ctx-note-edit (note &optional pin)
  "Change the text of NOTE, under PIN."
  (interactive (ctx--asking "ctx.note.edit" (ctx--pick-note "Edit note: ")))
  (ctx--send-note "ctx.note.edit"
                  `(:id ,(plist-get note :id) :text ,(ctx--read-note (plist-get note :text)) ,@pin)
                  "Changed"))

(defun ctx-note-pin (note &optional pin)
  "Make NOTE one that no brief leaves out, or an ordinary one again, under PIN."
  (interactive (ctx--asking "ctx.note.edit" (ctx--pick-note "Pin or unpin note: ")))
  (let ((pinned (eq (plist-get note :pinned) t)))
    (ctx--run "ctx.note.edit" `(:id ,(plist-get note :id) :pinned ,(if pinned :json-false t) ,@pin)
              (if pinned "Unpinned" "Pinned"))))

(defun ctx-note-remove (note &optional pin)
  "Move NOTE to the trash, under PIN."
  (interactive (ctx--asking "ctx.note.remove" (ctx--pick-note "Remove note: ")))
  (ctx--run "ctx.note.remove" `(:id ,(plist-get note :id) ,@pin) "Removed the note"))

(provide 'ctx-notes)
;;; ctx-notes.el ends here
