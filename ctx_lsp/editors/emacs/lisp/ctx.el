;;; ctx.el --- Remember where you were, through ctx-lsp  -*- lexical-binding: t; -*-

;; Package-Requires: ((emacs "29.1"))

;;; Commentary:

;; Turn on `ctx-mode', then use the M-x ctx-... commands.  No key is taken; to have some:
;;
;;   (keymap-global-set "C-c x" ctx-command-map)

;;; Code:

(require 'ctx-pick)

;;;###autoload
(define-minor-mode ctx-mode
  "Remember cursors, files, splits and tasks, beside any language server."
  :global t
  :group 'ctx
  (remove-hook 'emacs-startup-hook #'ctx--start)
  (ctx--stop)
  (setq ctx--restarts 0)
  (when ctx-mode
    ;; The files on the command line decide the project, and they open after the init file.
    (if after-init-time (ctx--start) (add-hook 'emacs-startup-hook #'ctx--start 90))))

(defun ctx-restart ()
  "Start the server afresh."
  (interactive)
  (ctx-mode 1))

(defun ctx-log ()
  "Show what the server has logged."
  (interactive)
  (display-buffer (or (get-buffer ctx--log) (user-error "The server has not been started"))))

(defun ctx--run (command argument format &rest objects)
  "Run COMMAND with ARGUMENT, then show the message FORMAT with OBJECTS."
  (ctx-execute command argument (lambda (_result) (apply #'message format objects))))

(defun ctx--insist-on-cursor ()
  "Have the cursor reported even if the user has not moved it."
  (unless (ctx--file-buffer-p (window-buffer)) (user-error "This buffer is not a local file"))
  (ctx--observe)
  (unless ctx--arrival (setq ctx--arrival 'step)))

;;;; Places

(defun ctx--move (command argument nowhere)
  "Run the moving COMMAND with ARGUMENT, and say NOWHERE if it finds no place."
  (ctx-execute command argument
               (lambda (place)
                 (pcase (plist-get place :status)
                   ('nil (message "%s" nowhere))
                   ("gone" (message "That line was deleted; this is the nearest"))
                   ("missing" (message "%s is missing" (plist-get place :path)))))))

(defun ctx-back ()
  "Go to the stop before this one."
  (interactive)
  (ctx--move "ctx.back" nil "No earlier stop"))

(defun ctx-forward ()
  "Go to the stop that `ctx-back' came from."
  (interactive)
  (ctx--move "ctx.forward" nil "No later stop"))

(defun ctx-last-edit ()
  "Go to the task's last edit."
  (interactive)
  (ctx--move "ctx.lastEdit" nil "No edits yet"))

(defun ctx-trail ()
  "Pick one of the task's stops."
  (interactive)
  (ctx--pick-place "Stop: " "ctx.trail" '(:limit 200) "No stops yet"))

(defun ctx-recent ()
  "Pick one of the task's files."
  (interactive)
  (ctx--pick-place "Recent file: " "ctx.recent" '(:limit 200) "No other files yet"))

(defun ctx-reviewed ()
  "Pick one of the files already looked at in review mode."
  (interactive)
  (ctx--pick-place "Reviewed file: " "ctx.review.list" nil "Nothing reviewed yet"))

(defun ctx-restore (&optional snapshot)
  "Reopen the task's files and splits, or with a prefix argument, a SNAPSHOT's."
  (interactive (list (and current-prefix-arg (ctx--pick-snapshot "Restore snapshot: "))))
  (ctx-execute "ctx.restore"
               (append (when-let* ((project (ctx--project))) (list :project project))
                       (and snapshot (list :snapshot snapshot)))
               (lambda (result)
                 (let ((missing (length (plist-get result :missing))))
                   (message "Restored %s%s" (ctx--count (length (plist-get result :opened)) "file")
                            (if (> missing 0) (format "; %d missing" missing) ""))))))

(defun ctx-snapshot-save (name)
  "Freeze the open files and splits under NAME."
  (interactive (list (ctx--pick "Save snapshot: " "ctx.snapshot.list" :new t)))
  (ctx--run "ctx.snapshot.save" (list :name name) "Saved snapshot %s" name))

(defun ctx-snapshot-remove (name)
  "Remove the snapshot NAME."
  (interactive (list (ctx--pick-snapshot "Remove snapshot: ")))
  (ctx--run "ctx.snapshot.remove" (list :name name) "Removed snapshot %s" name))

(defun ctx-mark-set (name &optional for-task)
  "Mark the cursor as NAME; with a prefix argument FOR-TASK, in this task only."
  (interactive (list (ctx--pick "Set mark: " "ctx.mark.list" :new t) current-prefix-arg))
  (ctx--insist-on-cursor)
  (ctx--run "ctx.mark.set" `(:name ,name ,@(and for-task '(:scope "task"))) "Marked as %s" name))

(defun ctx-mark-goto (name)
  "Go to the mark NAME."
  (interactive (list (ctx--pick-mark "Go to mark: ")))
  (ctx--move "ctx.mark.goto" (list :name name) "No such mark"))

(defun ctx-mark-remove (name)
  "Remove the mark NAME."
  (interactive (list (ctx--pick-mark "Remove mark: ")))
  (ctx--run "ctx.mark.remove" (list :name name) "Removed mark %s" name))

;;;; Tasks and modes

(defun ctx--switch (command &optional argument)
  "Run COMMAND with ARGUMENT, and show the status that it gives."
  (ctx-execute command argument
               (lambda (status)
                 (ctx--set-status status)
                 (message "%s" (ctx--describe-status)))))

(defun ctx-status ()
  "Show the task, the mode, and the reasons for any suggestion."
  (interactive)
  (ctx--switch "ctx.status"))

(defun ctx-task-switch (name &optional keep)
  "Switch to the task NAME.
A new one starts clean, or with a prefix argument KEEP, with the open files."
  (interactive
   (list (ctx--pick "Switch to task: " "ctx.task.list" :detail #'ctx--describe-task :new t)
         current-prefix-arg))
  (ctx--switch "ctx.task.switch" `(:name ,name ,@(and keep '(:keep t)))))

(defun ctx-task-previous ()
  "Switch to the task before this one."
  (interactive)
  (ctx--switch "ctx.task.previous"))

(defun ctx-task-undo ()
  "Take back the last switch of task."
  (interactive)
  (ctx--switch "ctx.task.undo"))

(defun ctx-task-rename (to)
  "Rename this task TO another name."
  (interactive "sRename this task to: ")
  (ctx--run "ctx.task.rename" (list :to to) "Renamed to %s" to))

(defun ctx-task-copy (to)
  "Copy this task TO a new one."
  (interactive "sCopy this task to: ")
  (ctx--run "ctx.task.copy" (list :to to) "Copied to %s" to))

(defun ctx-task-archive (name)
  "Hide the task NAME until it is switched to again."
  (interactive (list (ctx--pick-task "Archive task: ")))
  (ctx--run "ctx.task.archive" (list :name name) "Archived %s" name))

(defun ctx-task-remove (name)
  "Remove the task NAME with its trail, marks and notes."
  (interactive (list (ctx--pick-task "Remove task: ")))
  (when (yes-or-no-p (format "Remove %s with its trail, marks and notes? " name))
    (ctx--run "ctx.task.remove" (list :name name) "Removed %s" name)))

(defun ctx-mode-switch (name)
  "Hold the mode NAME until `ctx-mode-auto'."
  (interactive (list (ctx--pick-name "Mode: " "ctx.mode.list"
                                     :detail (lambda (mode) (plist-get mode :description)))))
  (ctx--switch "ctx.mode.switch" (list :name name)))

(defun ctx-mode-auto ()
  "Let modes switch by themselves again."
  (interactive)
  (ctx-mode-switch "auto"))

(defun ctx-suggestion-accept ()
  "Switch to the task or mode that the mode line suggests."
  (interactive)
  (ctx--switch "ctx.suggestion.accept"))

(defun ctx-suggestion-dismiss ()
  "Turn down what the mode line suggests."
  (interactive)
  (ctx--switch "ctx.suggestion.dismiss"))

;;;; Values

(defun ctx-value-set (key value scope)
  "Store VALUE under KEY in SCOPE.  What is typed is JSON, or else plain text."
  (interactive
   (let* ((key (ctx--pick-value "Set value: " t))
          (text (read-string (format "%s: " key))))
     (list key
           (condition-case nil
               (json-parse-string text :null-object nil :false-object :json-false)
             (json-error text))
           (completing-read (format-prompt "Scope" "project") '("window" "task" "project" "global")
                            nil t nil nil "project"))))
  (ctx--run "ctx.value.set" (list :key key :value value :scope scope) "Set %s in %s" key scope))

(defun ctx-value-get (key)
  "Show the value under KEY."
  (interactive (list (plist-get (ctx--pick-value "Value: ") :key)))
  (ctx-execute "ctx.value.get" (list :key key)
               (lambda (entry)
                 ;; It may be a secret, so it stays out of *Messages*.
                 (let ((message-log-max nil))
                   (message "%s" (if entry (ctx--json (plist-get entry :value)) "Not set"))))))

(defun ctx-value-unset (key scope)
  "Remove the value under KEY in SCOPE."
  (interactive (let ((entry (ctx--pick-value "Unset value: ")))
                 (list (plist-get entry :key) (plist-get entry :scope))))
  (ctx--run "ctx.value.unset" (list :key key :scope scope) "Unset %s in %s" key scope))

;;;; Notes, the brief and forgetting

(defun ctx-note-add (text &optional here)
  "Add the note TEXT to the task; with a prefix argument HERE, tied to the cursor."
  (interactive "sNote: \nP")
  (when here (ctx--insist-on-cursor))
  (ctx--run "ctx.note.add" `(:text ,text ,@(and here '(:here t))) "Noted"))

(defun ctx-note-edit (note)
  "Change the text of NOTE."
  (interactive (list (ctx--pick-note "Edit note: ")))
  (ctx--run "ctx.note.edit"
            (list :id (plist-get note :id) :text (read-string "Note: " (plist-get note :text)))
            "Changed"))

(defun ctx-note-pin (note)
  "Pin NOTE, so that no brief leaves it out, or unpin it."
  (interactive (list (ctx--pick-note "Pin or unpin note: ")))
  (let ((pinned (eq (plist-get note :pinned) t)))
    (ctx--run "ctx.note.edit" (list :id (plist-get note :id) :pinned (if pinned :json-false t))
              (if pinned "Unpinned" "Pinned"))))

(defun ctx-note-remove (note)
  "Remove NOTE."
  (interactive (list (ctx--pick-note "Remove note: ")))
  (ctx--run "ctx.note.remove" (list :id (plist-get note :id)) "Removed the note"))

(defun ctx-brief (&optional budget)
  "Show where you were, in at most BUDGET tokens (a numeric prefix argument)."
  (interactive (list (and current-prefix-arg (prefix-numeric-value current-prefix-arg))))
  (ctx-execute "ctx.brief" (and budget (list :budget budget))
               (lambda (brief)
                 (with-current-buffer (get-buffer-create "*ctx brief*")
                   (with-silent-modifications
                     (erase-buffer)
                     (save-excursion (insert (plist-get brief :text))))
                   (if (fboundp 'markdown-view-mode) (markdown-view-mode) (special-mode))
                   (visual-line-mode)
                   (pop-to-buffer (current-buffer))))))

(defun ctx-forget ()
  "Erase a file, a task, the last minutes or this whole project from the store."
  (interactive)
  (pcase-let
      ((`(,what . ,argument)
        (pcase (completing-read "Forget: " '("file" "task" "minutes" "everything") nil t)
          ("file" (let ((file (read-file-name "Forget file: " nil buffer-file-name)))
                    (list (abbreviate-file-name file) :uri (ctx--uri file))))
          ("task" (let ((name (ctx--pick-task "Forget task: ")))
                    (list (format "task %s" name) :task name)))
          ("minutes" (let ((minutes (read-number "Forget how many minutes: " 10)))
                       (list (format "the last %s minutes" minutes) :minutes minutes)))
          ("everything" '("everything about this project" :all t))
          (_ (user-error "Nothing chosen")))))
    (when (yes-or-no-p (format "Forget %s for good? " what))
      (ctx--run "ctx.forget" argument "Forgot %s" what))))

;;;; Keys

(defvar-keymap ctx-command-map
  :doc "The usual commands, for a prefix key of your choice."
  "b" #'ctx-back "f" #'ctx-forward "e" #'ctx-last-edit "l" #'ctx-trail "o" #'ctx-recent
  "r" #'ctx-restore "m" #'ctx-mark-set "g" #'ctx-mark-goto
  "t" #'ctx-task-switch "p" #'ctx-task-previous "u" #'ctx-task-undo "d" #'ctx-mode-switch
  "y" #'ctx-suggestion-accept "s" #'ctx-status "n" #'ctx-note-add "w" #'ctx-brief)

(defvar-keymap ctx-repeat-map
  :doc "With `repeat-mode', walks the trail with single keys."
  :repeat t
  "b" #'ctx-back "f" #'ctx-forward)

(provide 'ctx)
;;; ctx.el ends here
