;;; ctx-marks.el --- Set, visit and change marks  -*- lexical-binding: t; -*-

;;; Commentary:

;; The server itself says when a mark's line is gone or its file is missing.

;;; Code:

(require 'ctx-pick)

(defun ctx--move (command opposite count nowhere)
  "Run the moving COMMAND COUNT times, or OPPOSITE if that is negative.
Say NOWHERE if it finds no place."
  (let ((count (or count 1)))
    (ctx--go (if (and opposite (< count 0)) opposite command)
             (when (> (abs count) 1) (list :count (abs count)))
             (lambda (place)
               (cond ((not place) (message "%s" (if (< count 0) "Nowhere to go" nowhere)))
                     ((plist-get place :name)) ; a mark
                     ((equal (plist-get place :status) "gone")
                      (message "That line was deleted; this is the nearest")))))))

(defun ctx--pick-mark (prompt)
  "Ask with PROMPT for a mark.  Return its name, which carries its scope."
  (let ((mark (ctx--pick prompt "ctx.mark.list" :empty "No marks yet"
                         :detail (lambda (mark) (ctx--join (ctx--where mark) (ctx--glimpse mark))))))
    (propertize (plist-get mark :name) 'ctx-scope (plist-get mark :scope))))

(defun ctx--mark-argument (name pin)
  "The arguments for the mark NAME under PIN.  Task and project may both have one."
  `(:name ,name ,@(when-let* ((scope (get-text-property 0 'ctx-scope name))) (list :scope scope))
          ,@pin))

(defun ctx-mark-set (name &optional for-task pin)
  "Mark the cursor as NAME, or if that is empty after its code, under PIN.
With a prefix argument FOR-TASK, the mark is in this task only."
  ;; No completion: Vertico and its like would take RET for the first match, and replace that mark.
  (interactive (ctx--asking "ctx.mark.set"
                 (read-string "Set mark (default from the code): ") current-prefix-arg))
  (ctx--insist-on-cursor)
  (ctx-execute "ctx.mark.set"
               `(,@(unless (string-empty-p name) (list :name name))
                 ,@(and for-task '(:scope "task")) ,@pin)
               (lambda (mark)
                 (message "Marked as %s%s" (plist-get mark :name) (ctx--replaced-hint mark)))))

(defun ctx-mark-goto (name &optional pin)
  "Go to the mark NAME, under PIN."
  (interactive (ctx--asking "ctx.mark.goto" (ctx--pick-mark "Go to mark: ")))
  (ctx--go "ctx.mark.goto" (ctx--mark-argument name pin)))

(defun ctx-mark-next (&optional count)
  "Go to the next mark, or COUNT marks on, in this file and then in the next."
  (interactive "p")
  (ctx--move "ctx.mark.next" "ctx.mark.previous" count "No marks yet"))

(defun ctx-mark-previous (&optional count)
  "Go to the previous mark, or COUNT marks back."
  (interactive "p")
  (ctx--move "ctx.mark.previous" "ctx.mark.next" count "No marks yet"))

(defun ctx-mark-rename (name to &optional pin)
  "Rename the mark NAME TO another, under PIN.  A digit makes it a slot."
  (interactive (let (name)
                 (ctx--asking "ctx.mark.rename"
                   (setq name (ctx--pick-mark "Rename mark: "))
                   (read-string (format "Rename %s to: " name)))))
  (ctx--run "ctx.mark.rename" `(:to ,to ,@(ctx--mark-argument name pin))
            "Renamed %s to %s" name to))

(defun ctx-mark-remove (name &optional pin)
  "Move the mark NAME to the trash, under PIN."
  (interactive (ctx--asking "ctx.mark.remove" (ctx--pick-mark "Remove mark: ")))
  (ctx--run "ctx.mark.remove" (ctx--mark-argument name pin) "Removed mark %s" name))

(provide 'ctx-marks)
;;; ctx-marks.el ends here
