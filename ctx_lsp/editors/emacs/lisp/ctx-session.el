;;; ctx-session.el --- Hook ctx-lsp into Emacs, and run its commands  -*- lexical-binding: t; -*-

;;; Commentary:

;; What `ctx-mode' turns on and off.

;;; Code:

(require 'ctx-layout)
(require 'ctx-status)

(defconst ctx--settle-seconds 0.3)
(defconst ctx--max-restarts 3)
(defconst ctx--mode-line-entry '(:eval (ctx--mode-line)))
(defconst ctx--hooks
  '((post-command-hook . ctx--after-command)
    (xref-after-jump-hook . ctx--note-jump)
    (imenu-after-jump-hook . ctx--note-jump)
    (after-change-major-mode-hook . ctx--apply-settings)
    (after-save-hook . ctx--after-save)
    (after-revert-hook . ctx--after-revert)
    (kill-buffer-hook . ctx--before-kill)
    (kill-emacs-hook . ctx--stop)
    (ctx--exit-hook . ctx--recover)))

(defvar ctx--timer nil)
(defvar ctx--restarts 0)

(setq ctx--handlers
      `((window/showDocument . ctx--show-document)
        (window/showMessage . ctx--complain)
        (ctx/applyLayout . ctx--apply-layout)
        (ctx/didChangeStatus . ctx--set-status)))

(defun ctx--after-command ()
  "Follow the cursor.  An error would take this function off its hook."
  (with-demoted-errors "ctx: %S"
    (ctx--apply-waiting-layouts)
    (ctx--observe)))

(defun ctx--report ()
  "Tell the server all that it has not heard yet."
  (ctx--apply-waiting-layouts)
  (ctx--observe)
  (ctx--sync-buffers)
  (ctx--report-cursor)
  (ctx--report-layout)
  (ctx--report-signals))

(defun ctx--local-directory ()
  "The directory of the selected window's buffer, or nil if it is remote."
  (let ((directory (buffer-local-value 'default-directory (window-buffer))))
    (and directory (not (file-remote-p directory)) (expand-file-name directory))))

(defun ctx--first-folder ()
  "The repository that the user is in, else the folder that Emacs was started in."
  (let* ((started (expand-file-name (or command-line-default-directory "~/")))
         (directory (or (ctx--local-directory) started)))
    (or (ctx--repository directory) (ctx--innermost directory (list started)) directory)))

(defun ctx--named-at-start-p (file)
  "Whether FILE is on the command line, unlike the files that a desktop reopens."
  (seq-some (lambda (argument)
              (equal file (expand-file-name argument command-line-default-directory)))
            (cdr command-line-args)))

(defun ctx--start ()
  "Start the server and begin to report."
  (ctx--connect (ctx--first-folder))
  (setq ctx--lookups 0 ctx--held nil)
  (pcase-dolist (`(,hook . ,function) ctx--hooks) (add-hook hook function))
  (add-to-list 'mode-line-misc-info ctx--mode-line-entry)
  (setq ctx--timer (run-with-idle-timer ctx--settle-seconds t #'ctx--report))
  (ctx--report-layout t)
  (if (ctx--named-at-start-p (buffer-file-name (window-buffer)))
      (ctx--observe)
    (ctx--accept-cursor)))

(defun ctx--stop ()
  "Send the last report, stop the server and undo its settings."
  (when ctx--connection (ignore-errors (ctx--report)))
  (pcase-dolist (`(,hook . ,function) ctx--hooks) (remove-hook hook function))
  (setq mode-line-misc-info (delete ctx--mode-line-entry mode-line-misc-info))
  (when ctx--timer (cancel-timer ctx--timer))
  (ctx--disconnect)
  (mapc #'ctx--close-document (hash-table-keys ctx--documents))
  (set-marker ctx--here nil)
  (setq ctx--timer nil ctx--signals nil)
  (ctx--set-status nil))

(defun ctx--recover ()
  "Replace a server that has ended, unless it keeps ending."
  (ctx--stop)
  (if (and ctx--ready (<= (cl-incf ctx--restarts) ctx--max-restarts))
      (ctx--start)
    (message "ctx: The server stopped.  M-x ctx-log shows why; M-x ctx-restart tries again")))

(defun ctx--project ()
  "The URI of the workspace folder that the user is in, or nil."
  (when-let* ((directory (ctx--local-directory)))
    (ctx--add-folder (ctx--repository directory))
    (when-let* ((folder (ctx--innermost directory ctx--folders)))
      (ctx--uri folder))))

(defun ctx-execute (command &optional argument success failure)
  "Run the server's COMMAND, such as \"ctx.value.get\", with the plist ARGUMENT.
Return at once.  SUCCESS is later called with the result, or FAILURE with
the error, which by default is shown."
  (unless ctx--connection
    (user-error "The ctx-lsp server is not running; try M-x ctx-restart"))
  (ctx--report)
  ;; In Dired or a shell the server has no current file to tell the project by.
  (when-let* (((not (or (plist-member argument :project) (ctx--file-buffer-p (window-buffer)))))
              (project (ctx--project)))
    (setq argument `(:project ,project ,@argument)))
  (ctx--when-cursor-known
   (lambda ()
     (ctx--request command argument (or success #'ignore) (or failure #'ctx--complain)))))

(provide 'ctx-session)
;;; ctx-session.el ends here
