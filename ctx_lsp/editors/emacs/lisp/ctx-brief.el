;;; ctx-brief.el --- "Where was I?"  -*- lexical-binding: t; -*-

;;; Commentary:

;; The buffer follows the store, so that it never goes on naming what was forgotten.

;;; Code:

(require 'ctx-session)

(defconst ctx--brief-buffer "*ctx brief*")

(defvar-local ctx--brief-argument nil "What the brief in this buffer was asked for with.")

(defun ctx--set-brief (text)
  "Make TEXT the brief, if there still is a buffer for it."
  (when-let* ((buffer (get-buffer ctx--brief-buffer)))
    (with-current-buffer buffer
      (unless (equal text (buffer-string))
        (let ((point (point)))
          (with-silent-modifications (erase-buffer) (insert text))
          (goto-char point))))))

(defun ctx--fetch-brief (&rest _)
  "Ask again for the brief in this buffer."
  (ctx--request "ctx.brief" ctx--brief-argument
                (lambda (brief) (ctx--set-brief (plist-get brief :text)))
                (lambda (error) (ctx--set-brief (plist-get error :message)))))

(defun ctx--brief-shown (window)
  "Fill the brief in WINDOW, if it was emptied while out of sight."
  (with-current-buffer (window-buffer window)
    (when (and (equal (buffer-name) ctx--brief-buffer) (zerop (buffer-size))) (ctx--fetch-brief))))

(defun ctx--refresh-brief (_kinds)
  "Ask again for a brief that is on screen, and empty one that is not."
  (when-let* ((buffer (get-buffer ctx--brief-buffer)))
    (if (get-buffer-window buffer t)
        (with-current-buffer buffer (ctx--fetch-brief))
      (ctx--set-brief ""))))

(add-hook 'ctx--records-hook #'ctx--refresh-brief)

(defun ctx-brief (&optional budget)
  "Show where you were, in at most BUDGET tokens (a numeric prefix argument)."
  (interactive (list (and current-prefix-arg (prefix-numeric-value current-prefix-arg))))
  (let* ((root (plist-get (ctx--pin-context "ctx.brief") :project))
         (argument `(:project ,root ,@(and budget (list :budget budget)))))
    (ctx-execute "ctx.brief" argument
                 (lambda (brief)
                   (with-current-buffer (get-buffer-create ctx--brief-buffer)
                     (ctx--set-brief (plist-get brief :text))
                     (goto-char (point-min))
                     (if (fboundp 'markdown-view-mode) (markdown-view-mode) (special-mode))
                     (visual-line-mode)
                     (setq-local ctx--brief-argument argument
                                 default-directory (file-name-as-directory (ctx--file root))
                                 revert-buffer-function #'ctx--fetch-brief)
                     (add-hook 'window-buffer-change-functions #'ctx--brief-shown nil t)
                     (pop-to-buffer (current-buffer)))))))

(provide 'ctx-brief)
;;; ctx-brief.el ends here
