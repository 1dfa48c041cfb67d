;;; ctx-reading.el --- Buffers that show a command's result  -*- lexical-binding: t; -*-

;;; Commentary:

;; Such a buffer follows the store, so that it never goes on naming what was forgotten.

;;; Code:

(require 'ctx-session)

(defvar-local ctx--reading nil
  "(COMMAND ARGUMENT DRAW): what this buffer shows.  DRAW inserts the result.")

(defun ctx--redraw (buffer draw)
  "Fill BUFFER by calling DRAW, and keep each of its windows on its line."
  (when (buffer-live-p buffer)
    (with-current-buffer buffer
      (let ((spots (mapcar (lambda (window)
                             (save-excursion
                               (when window (goto-char (window-point window)))
                               (list window (line-number-at-pos) (current-column)
                                     (and window (window-start window)))))
                           (cons nil (get-buffer-window-list nil nil t)))))
        (with-silent-modifications (remove-overlays) (erase-buffer) (funcall draw))
        (pcase-dolist (`(,window ,line ,column ,start) (reverse spots))
          (goto-char (point-min))
          (forward-line (1- line))
          (move-to-column column)
          (when window
            (set-window-start window start t)
            (set-window-point window (point))))))))

(defun ctx--reread (&rest _)
  "Ask again for what this buffer shows."
  (pcase-let ((`(,command ,argument ,draw) ctx--reading)
              (buffer (current-buffer)))
    (ctx--request command argument
                  (lambda (result) (ctx--redraw buffer (lambda () (funcall draw result))))
                  (lambda (error)
                    (ctx--redraw buffer (lambda () (insert (plist-get error :message))))))))

(defun ctx--reading-shown (window)
  "Fill the buffer in WINDOW, if it was emptied while out of sight."
  (with-current-buffer (window-buffer window)
    (when (and ctx--reading ctx--connection (zerop (buffer-size))) (ctx--reread))))

(defun ctx--refresh-readings (&optional _kinds)
  "Ask again for those that are on screen, and empty those that are not."
  (dolist (buffer (buffer-list))
    (with-current-buffer buffer
      (cond ((not ctx--reading))
            ((get-buffer-window buffer t) (ctx--reread))
            (t (ctx--redraw buffer #'ignore))))))

(defun ctx--refresh-after-save ()
  "A save changes what git says."
  (when ctx--connection (ctx--refresh-readings)))

(add-hook 'ctx--records-hook #'ctx--refresh-readings)
(add-hook 'after-save-hook #'ctx--refresh-after-save)

(defun ctx--read (name mode command argument draw &optional action)
  "Show the result of COMMAND for ARGUMENT in the buffer NAME, in MODE.
ARGUMENT names a project.  DRAW inserts the result, and may move point.
ACTION is for `pop-to-buffer'."
  (ctx-execute command argument
               (lambda (result)
                 (with-current-buffer (get-buffer-create name)
                   (funcall mode)
                   (setq-local ctx--reading (list command argument draw)
                               default-directory (file-name-as-directory
                                                  (ctx--file (plist-get argument :project)))
                               revert-buffer-function #'ctx--reread)
                   (with-silent-modifications
                     (remove-overlays)
                     (erase-buffer)
                     (funcall draw result))
                   (add-hook 'window-buffer-change-functions #'ctx--reading-shown nil t)
                   (pop-to-buffer (current-buffer) action)))))

(defun ctx--markdown-mode ()
  "Set this buffer up for Markdown, with TAB going from path to path."
  (if (fboundp 'markdown-view-mode) (markdown-view-mode) (special-mode))
  (visual-line-mode)
  (use-local-map (make-composed-keymap button-buffer-map (current-local-map))))

(provide 'ctx-reading)
;;; ctx-reading.el ends here
