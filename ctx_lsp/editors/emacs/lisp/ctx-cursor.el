;;; ctx-cursor.el --- Report the cursor, and move it for the server  -*- lexical-binding: t; -*-

;;; Commentary:

;; After each command only a marker moves.  It is reported when the user pauses, or at once if the
;; next command leaves it far behind.

;;; Code:

(require 'ctx-text)

(defcustom ctx-restore-position t
  "Whether a file opens at its last position in the task."
  :type 'boolean
  :group 'ctx)

(defvar ctx--here (make-marker) "Where the user was last seen in a file.")
(defvar ctx--arrival nil
  "How the user got to `ctx--here', or nil if there is nothing to report.
One of `step' (typing, line moves, paging), `move' and `jump'.")
(defvar ctx--jumped nil "Whether the running command is a jump to a definition or the like.")
(defvar ctx--lookups 0 "How many files are waiting for their last position.")
(defvar ctx--held nil "Functions that are waiting for those, newest first.")

(defvar-local ctx--entered nil "Whether the user has been in this buffer, or it was restored.")
(put 'ctx--entered 'permanent-local t)

(defun ctx--report-cursor ()
  "Report `ctx--here', unless the server knows it."
  (when-let* ((arrival ctx--arrival)
              (buffer (marker-buffer ctx--here))
              ((ctx--file-buffer-p buffer)))
    (setq ctx--arrival nil)
    (with-current-buffer buffer
      (ctx--sync-buffer)
      (let ((position (ctx--position ctx--here))
            (current (and (eq buffer (window-buffer)) (= ctx--here (window-point)))))
        (ctx--notify
         :ctx/didMoveCursor
         `( :uri ,(ctx--uri buffer-file-name) :position ,position
            ,@(when current `(:topLine ,(plist-get (ctx--position (window-start)) :line)))
            ,@(when (and current (use-region-p))
                `(:selection (:start ,(ctx--position (mark)) :end ,position)))
            ,@(pcase arrival ('step '(:jump :json-false)) ('jump '(:jump t)))))))))

(defun ctx--stepped-p ()
  "Whether the last command only paged, or stayed within a line of `ctx--here'."
  (and (eq (marker-buffer ctx--here) (current-buffer))
       (or (and (symbolp this-command) (get this-command 'scroll-command))
           (<= (pos-bol 0) ctx--here (pos-eol 2)))))

(defun ctx--return-to-last-position ()
  "Go to where this newly opened file was left, unless the user moves first."
  (let* ((buffer (current-buffer))
         (arrive (lambda (place)
                   (when (and (eq buffer (marker-buffer ctx--here)) (= ctx--here 1))
                     (when (and place (eq buffer (window-buffer)) (= (window-point) 1))
                       (ctx--show-place place (selected-window))
                       (set-marker ctx--here (window-point) buffer))
                     (setq ctx--arrival 'move)
                     (ctx--report-cursor))
                   (setq ctx--lookups (max 0 (1- ctx--lookups)))
                   (when (zerop ctx--lookups)
                     (mapc #'funcall (nreverse (prog1 ctx--held (setq ctx--held nil))))))))
    (cl-incf ctx--lookups)
    (ctx--request "ctx.position" (list :uri (ctx--uri buffer-file-name))
                  arrive (lambda (_error) (funcall arrive nil)))))

(defun ctx--when-cursor-known (function)
  "Call FUNCTION once the file being opened has found its position."
  (if (zerop ctx--lookups) (funcall function) (push function ctx--held)))

(defun ctx--observe ()
  "Follow the cursor.  Prompts and searches only preview, so they do not count."
  (with-current-buffer (window-buffer)
    (cond
     ((or (active-minibuffer-window) isearch-mode (not buffer-file-name)))
     ((and (eq (marker-buffer ctx--here) (current-buffer)) (= ctx--here (point))))
     ((and (not ctx--jumped) (ctx--stepped-p))
      (set-marker ctx--here (point))
      (unless ctx--arrival (setq ctx--arrival 'step)))
     ((ctx--file-buffer-p)
      (ctx--report-cursor)
      (ctx--sync-buffer)
      (set-marker ctx--here (point))
      (if (and ctx-restore-position (not ctx--entered) (not ctx--jumped) (= (point) 1))
          (ctx--return-to-last-position)
        (setq ctx--arrival (if ctx--jumped 'jump 'move)))
      (setq ctx--entered t))))
  (setq ctx--jumped nil))

(defun ctx--note-jump ()
  "Make the running command's destination a stop, however near it is."
  (setq ctx--jumped t))

(defun ctx--accept-cursor ()
  "Take the cursor as it is without a report, since the user did not put it there."
  (setq ctx--arrival nil)
  (with-current-buffer (window-buffer)
    (if (not (ctx--file-buffer-p))
        (set-marker ctx--here nil)
      (set-marker ctx--here (window-point))
      (setq ctx--entered t)
      (ctx--sync-buffer))))

(defun ctx--before-kill ()
  "Report the last position in the current buffer, and that the user closed it."
  (when (eq (marker-buffer ctx--here) (current-buffer))
    (ctx--report-cursor))
  (when (and ctx--entered (ctx--file-buffer-p))
    (ctx--notify :ctx/didCloseFile (list :uri (ctx--uri buffer-file-name))))
  (ctx--close-document))

;;;; Moving

(defun ctx--visit (uri)
  "The buffer of URI, opened if need be."
  (let ((file (ctx--file uri)))
    (with-current-buffer (or (find-buffer-visiting file) (find-file-noselect file t))
      (setq ctx--entered t)
      (current-buffer))))

(defun ctx--go-to (position)
  "Move point to POSITION, widening if it is out of reach."
  (let ((point (ctx--point position)))
    (unless (<= (point-min) point (point-max)) (widen))
    (goto-char point)))

(defun ctx--show-place (place window)
  "Show PLACE in WINDOW, with the selection and scroll position that it has."
  (set-window-buffer window (ctx--visit (plist-get place :uri)))
  (with-selected-window window
    (when-let* ((position (plist-get place :position)))
      (ctx--go-to position))
    (when-let* ((line (plist-get place :topLine)))
      (set-window-start window (ctx--point (list :line line :character 0)) t))
    (when-let* ((anchor (plist-get (plist-get place :selection) :start))
                ((/= (ctx--point anchor) (point))))
      (push-mark (ctx--point anchor) t t))))

(defun ctx--show-document (params)
  "Answer `window/showDocument' with PARAMS."
  (let ((buffer (ctx--visit (plist-get params :uri))))
    (unless (eq buffer (window-buffer))
      (pop-to-buffer buffer '((display-buffer-reuse-window display-buffer-same-window))))
    (when-let* ((start (plist-get (plist-get params :selection) :start)))
      (with-current-buffer buffer
        (deactivate-mark)
        (ctx--go-to start))))
  (ctx--accept-cursor)
  '(:success t))

(provide 'ctx-cursor)
;;; ctx-cursor.el ends here
