;;; ctx-erase.el --- Forgetting, and the trash  -*- lexical-binding: t; -*-

;;; Commentary:

;; What is removed can be had back for seven days.  What is forgotten cannot, so that asks first.

;;; Code:

(require 'ctx-pick)

(defun ctx--ask-what-to-forget ()
  "Ask what to forget.  Return words for it, then the arguments."
  (pcase (completing-read "Forget: " '("file" "task" "minutes" "excluded" "everything") nil t)
    ("file" (let ((file (read-file-name "Forget file: " nil buffer-file-name)))
              (list (abbreviate-file-name file) :uri (ctx--uri file))))
    ("task" (let ((name (ctx--pick-task "Forget task: ")))
              (list (format "task %s" name) :task name)))
    ("minutes" (let ((minutes (read-number "Forget how many minutes: " 10)))
                 (list (format "the last %s minutes" minutes) :minutes minutes)))
    ("excluded" '("the excluded files" :excluded t))
    ("everything" (list (format "all of %s" (abbreviate-file-name
                                             (ctx--file (plist-get ctx--pin :project))))
                        :all t))
    (_ (user-error "Nothing chosen"))))

(defun ctx--describe-copies (result)
  "A sentence about the copies that forgetting leaves, by its RESULT, or nil."
  (when (length> (plist-get result :copies) 0)
    (format "  Copies that you made keep theirs: %s." (string-join (plist-get result :copies) ", "))))

(defun ctx-forget ()
  "Erase a file, a task, the last minutes, what is excluded or this whole project.
It first says what will go, and asks."
  (interactive)
  (pcase-let* ((`((,what . ,argument) ,pin) (ctx--asking "ctx.forget" (ctx--ask-what-to-forget)))
               (argument (append argument (ctx--any-task pin)))
               (doomed (ctx--call "ctx.forget" `(:dryRun t ,@argument))))
    (when (yes-or-no-p (format "Forget %s?  This erases %s, for good.%s " what
                               (plist-get doomed :summary) (or (ctx--describe-copies doomed) "")))
      (ctx-execute "ctx.forget" argument
                   (lambda (result)
                     (message "Forgot %s: %s.%s" what (plist-get result :summary)
                              (or (ctx--describe-copies result) "")))))))

(defun ctx--describe-removed (item)
  "The trash's ITEM in a few words."
  (format "%s %s" (plist-get item :kind) (ctx--one-line (plist-get item :name))))

(defun ctx-trash-restore (item &optional pin)
  "List the trash, and bring back its ITEM, under PIN.
It holds the marks, notes, snapshots and tasks that were removed or replaced."
  (interactive
   (ctx--asking "ctx.trash.restore"
     (ctx--pick "Bring back (default the latest): " "ctx.trash.list"
                :first t :empty "The trash is empty" :name #'ctx--describe-removed
                :detail (lambda (item)
                          (ctx--join (when-let* ((task (plist-get item :task))) (concat "in " task))
                                     (ctx--ago (plist-get item :time)))))))
  (ctx--run "ctx.trash.restore" `(:id ,(plist-get item :id) ,@(ctx--any-task pin))
            "Brought back %s" (ctx--describe-removed item)))

(provide 'ctx-erase)
;;; ctx-erase.el ends here
