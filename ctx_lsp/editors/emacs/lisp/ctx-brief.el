;;; ctx-brief.el --- "Where was I?"  -*- lexical-binding: t; -*-

;;; Commentary:

;; The brief of this task, or of another one without switching to it.

;;; Code:

(require 'ctx-links)
(require 'ctx-pick)
(require 'ctx-reading)

(defun ctx--show-brief (argument)
  "Show what `ctx.brief' gives for ARGUMENT."
  (ctx--read "*ctx brief*" #'ctx--markdown-mode "ctx.brief" argument
             (lambda (brief)
               (save-excursion (insert (plist-get brief :text)))
               (ctx--link-paths (plist-get argument :task)))))

(defun ctx-brief (&optional budget)
  "Show where you were, in at most BUDGET tokens (a numeric prefix argument)."
  (interactive (list (and current-prefix-arg (prefix-numeric-value current-prefix-arg))))
  (ctx--show-brief `(,@(ctx--any-task (ctx--pin-context "ctx.brief"))
                     ,@(and budget (list :budget budget)))))

(defun ctx-brief-of-task (name &optional pin)
  "Show the brief of the task NAME without switching to it, under PIN."
  (interactive (ctx--asking "ctx.brief" (ctx--pick-task "Brief of task: ")))
  (ctx--show-brief `(:task ,name ,@(ctx--any-task (or pin (ctx--pin-context "ctx.brief"))))))

(provide 'ctx-brief)
;;; ctx-brief.el ends here
