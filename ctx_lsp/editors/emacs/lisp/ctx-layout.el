;;; ctx-layout.el --- Report window splits, and rebuild them  -*- lexical-binding: t; -*-

;;; Commentary:

;; Each window on a file is a group of one tab.  The server keeps the tabs that Emacs cannot show.

;;; Code:

(require 'ctx-cursor)

(defvar ctx--reported-shape nil "The layout last reported, without its positions.")
(defvar ctx--waiting-layouts nil "Each is (PARAMS . BUFFER that the user was in), newest first.")

;;;; Reporting

(defun ctx--capture-window (window positions)
  "The group for WINDOW, with its cursor if POSITIONS, or nil if it shows no file."
  (with-current-buffer (window-buffer window)
    (when (ctx--file-buffer-p)
      `( :kind "group" :active 0
         ,@(when (and positions (eq window (selected-window))) '(:focused t))
         :tabs [( :uri ,(ctx--uri buffer-file-name)
                  ,@(when positions
                      (list :position (ctx--position (window-point window))
                            :topLine (plist-get (ctx--position (window-start window)) :line))))]))))

(defun ctx--capture (window positions)
  "The layout of the files under WINDOW, with their cursors if POSITIONS, or nil."
  (if (window-live-p window)
      (ctx--capture-window window positions)
    (let* ((row (window-left-child window))
           (parts (cl-loop for child = (window-child window) then (window-next-sibling child)
                           while child
                           for node = (ctx--capture child positions)
                           when node collect (cons node (window-size child row))))
           (total (float (apply #'+ (mapcar #'cdr parts)))))
      (if (cdr parts)
          (list :kind (if row "row" "column")
                :children (cl-loop for (node . size) in parts
                                   vconcat `((:size ,(/ size total) ,@node))))
        (caar parts)))))

(defun ctx--report-layout (&optional always)
  "Report the selected frame's layout if it has changed, or ALWAYS."
  (unless (and (active-minibuffer-window) (not always))
    (let ((shape (list (ctx--capture (frame-root-window) nil) (selected-window))))
      ;; A frame full of mail or a shell says nothing about the task's splits.
      (when (or always (and (car shape) (not (equal shape ctx--reported-shape))))
        (setq ctx--reported-shape shape)
        (ctx--notify :ctx/didChangeLayout
                     (list :layout (or (ctx--capture (frame-root-window) t)
                                       '(:kind "group" :tabs []))))))))

;;;; Rebuilding

(defun ctx--replaceable-p (window asked)
  "Whether a layout may take over WINDOW.  ASKED is whether the user wants it."
  (let ((buffer (window-buffer window)))
    (and (not (window-dedicated-p window))
         (not (window-parameter window 'window-side))
         (or (ctx--file-buffer-p buffer)
             (member (buffer-name buffer) '("*scratch*" "*GNU Emacs*" "*Messages*"))
             (and asked (not (get-buffer-process buffer)))))))

(defun ctx--split (window children row)
  "Divide WINDOW among CHILDREN, side by side if ROW, as far as there is room."
  (let ((sizes (mapcar (lambda (child) (or (plist-get child :size) 1)) children))
        (windows (list window)))
    (while (and window (cdr sizes))
      (let ((size (round (* (window-size window row) (/ (car sizes) (float (apply #'+ sizes)))))))
        (setq sizes (cdr sizes)
              window (ignore-errors (split-window window size row)))
        (when window (push window windows))))
    (nreverse windows)))

(defun ctx--build (node window)
  "Build the layout NODE in WINDOW.  Return its focused window, if any."
  (if-let* ((children (append (plist-get node :children) nil)))
      (let ((windows (ctx--split window children (equal (plist-get node :kind) "row"))))
        (seq-some #'identity (cl-mapcar #'ctx--build children windows)))
    (when-let* ((tab (nth (or (plist-get node :active) 0) (append (plist-get node :tabs) nil))))
      (ctx--show-place tab window)
      (and (eq (plist-get node :focused) t) window))))

(defun ctx--arrange (layout active windows)
  "Put LAYOUT where WINDOWS are.  Return the window of the place ACTIVE."
  (let ((window (car windows)))
    (when layout
      (dolist (other (cdr windows)) (delete-window other))
      (setq window (or (ctx--build layout window) window)))
    (when active
      (let ((buffer (ctx--visit (plist-get active :uri))))
        (unless (eq buffer (window-buffer window))
          (setq window (or (get-buffer-window buffer) window)))
        (ctx--show-place active window)))
    window))

(defun ctx--close-file (uri keep)
  "Kill the buffer of URI, unless it is KEEP or something would be lost."
  (when-let* ((buffer (find-buffer-visiting (ctx--file uri))))
    (with-current-buffer buffer
      (unless (or (eq buffer keep) (buffer-modified-p) (get-buffer-process buffer)
                  (bound-and-true-p server-buffer-clients))
        (setq ctx--entered nil)
        (kill-buffer)))))

(defun ctx--load-place (place)
  "Open PLACE in the background, and return whether that worked."
  (with-demoted-errors "ctx: %S"
    (with-current-buffer (ctx--visit (plist-get place :uri))
      (ctx--go-to (plist-get place :position)))))

(defun ctx--rebuild (params &optional keep)
  "Open, arrange and close files as PARAMS say, but leave the buffer KEEP."
  (let* ((asked (member (plist-get params :reason) '("restore" "switch")))
         (enable-local-variables (if (or asked (not enable-local-variables))
                                     enable-local-variables
                                   :safe))
         (windows (seq-filter (lambda (window) (ctx--replaceable-p window asked))
                              (window-list nil 'never)))
         (focus (or asked (memq (selected-window) windows)))
         (active (car (last (seq-filter #'ctx--load-place (plist-get params :files))))))
    (when (and asked active (not windows))
      (setq windows (list (display-buffer (ctx--visit (plist-get active :uri))))))
    (unwind-protect
        (when windows
          (let ((window (ctx--arrange (plist-get params :layout) active windows)))
            (when focus (select-window window))))
      (setq ctx--arrival nil)
      (seq-doseq (uri (plist-get params :close)) (ctx--close-file uri keep))
      (ctx--accept-cursor)
      (ctx--report-layout t))))

(defun ctx--apply-layout (params)
  "Answer `ctx/applyLayout' with PARAMS.
Leaving a prompt puts the windows back, so during one the layout waits."
  (if (active-minibuffer-window)
      (push (cons params (window-buffer (minibuffer-selected-window))) ctx--waiting-layouts)
    (ctx--rebuild params))
  nil)

(defun ctx--apply-waiting-layouts ()
  "Apply the layouts that came during a prompt, and keep what it opened."
  (when (and ctx--waiting-layouts (not (active-minibuffer-window)))
    (let* ((waiting (reverse ctx--waiting-layouts))
           (opened (unless (eq (window-buffer) (cdar waiting)) (window-buffer))))
      (setq ctx--waiting-layouts nil)
      (pcase-dolist (`(,params . ,_) waiting) (ctx--rebuild params opened))
      (when (buffer-live-p opened)
        (pop-to-buffer-same-window opened)
        (set-marker ctx--here nil)))))

(provide 'ctx-layout)
;;; ctx-layout.el ends here
