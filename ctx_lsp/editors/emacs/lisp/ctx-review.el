;;; ctx-review.el --- Go through a branch's changes  -*- lexical-binding: t; -*-

;;; Commentary:

;; The commands act on the current file, or in the checklist on the file at point.

;;; Code:

(require 'ctx-links)
(require 'ctx-pick)
(require 'ctx-reading)

(declare-function vc-diff-internal "vc")
(defvar diff-font-lock-syntax)

(defconst ctx--checklist "*ctx review*")

(defun ctx--review-project (command)
  "The arguments that hold COMMAND to the current project."
  (ctx--any-task (ctx--pin-context command)))

(defun ctx--say-with-progress (text)
  "Show TEXT, and how far the review is."
  (message "%s%s" text (if (ctx--progress) (format "  [%s]" (ctx--progress)) "")))

;;;; The checklist

(defvar-keymap ctx-review-mode-map
  "RET" #'ctx-review-open "x" #'ctx-review-toggle "d" #'ctx-review-diff "b" #'ctx-review-base
  "c" #'ctx-review-comments "n" #'next-line "p" #'previous-line)

(define-derived-mode ctx-review-mode special-mode "Review"
  "The files under review, one a line."
  :interactive nil
  (setq truncate-lines t
        header-line-format "RET open  d diff  x tick or untick  b base  c comments  q close"))

(defun ctx--review-row (file)
  "The checklist's line for FILE."
  (let ((state (plist-get file :review))
        (change (plist-get file :change))
        (notes (plist-get file :notes)))
    (concat (pcase state
              ("done" (propertize "[x]" 'face 'success))
              ("changed" (propertize "[!]" 'face 'warning))
              (_ "[ ]"))
            " " (ctx--one-line (plist-get file :path)) "  "
            (string-join
             (delq nil (list (format "+%d -%d" (plist-get file :added) (plist-get file :removed))
                             (unless (equal change "modified") change)
                             (when (equal state "changed") "changed since you ticked it")
                             (when (> notes 0) (ctx--count notes "note"))))
             ", ")
            "\n")))

(defun ctx--draw-checklist (files)
  "Insert FILES, and go to the first that is not done."
  (let ((left (seq-position files "done" (lambda (file done)
                                           (not (equal (plist-get file :review) done))))))
    (when (seq-empty-p files) (insert "Nothing has changed.  b compares with another commit."))
    (seq-doseq (file files) (insert (propertize (ctx--review-row file) 'ctx-file file)))
    (goto-char (point-min))
    (forward-line (or left 0))))

(defun ctx--show-checklist (project)
  "Show the checklist of PROJECT, which is a plist of arguments."
  (ctx--read ctx--checklist #'ctx-review-mode "ctx.review.files" project #'ctx--draw-checklist
             '((display-buffer-reuse-window display-buffer-at-bottom) (window-height . 0.3))))

(defun ctx-review ()
  "Show the changed files, committed or not, as a checklist."
  (interactive)
  (ctx--show-checklist (ctx--review-project "ctx.review.files")))

(defun ctx--file-at-point ()
  "The file on this line of the checklist."
  (or (get-text-property (pos-bol) 'ctx-file) (user-error "No file on this line")))

(defun ctx-review-open ()
  "Go to the first unseen change of the file at point."
  (interactive nil ctx-review-mode)
  (let ((file (ctx--file-at-point)))
    (if (equal (plist-get file :change) "deleted")
        (ctx-review-diff)
      (ctx--follow-link (list :uri (plist-get file :uri) :position (plist-get file :position))))))

(defun ctx-review-toggle ()
  "Tick the file at point off, or take its tick back."
  (interactive nil ctx-review-mode)
  (let* ((file (ctx--file-at-point))
         (undo (equal (plist-get file :review) "done")))
    (plist-put file :review (if undo "todo" "done")) ; a second key may come before the answer
    (ctx-review-tick undo)))

;;;; Steps

(defvar-local ctx--compared nil "The URI of the file whose changes this buffer shows.")

(defun ctx--reviewed-file ()
  "The arguments that name the file which a command means here."
  (list :uri (cond ((derived-mode-p 'ctx-review-mode) (plist-get (ctx--file-at-point) :uri))
                   ((ctx--file-buffer-p) (ctx--uri buffer-file-name))
                   (ctx--compared)
                   (t (user-error "This buffer is not a local file")))))

(defun ctx--show-diff (uri status)
  "Show how the file URI differs from the base of the review in STATUS."
  (let ((base (or (plist-get (plist-get status :review) :base)
                  (user-error "There is no review to compare with")))
        (default-directory (file-name-as-directory (ctx--file (plist-get status :root)))))
    (require 'vc)
    (if (vc-diff-internal nil (list 'Git (list (ctx--file uri))) base nil)
        (with-current-buffer "*vc-diff*"
          ;; Taking the colours from the file's own buffer would move its point.
          (when diff-font-lock-syntax (setq-local diff-font-lock-syntax 'hunk-only))
          (setq ctx--compared uri))
      (message "git shows no difference.  A file that it does not track is new as a whole"))))

(defun ctx--take-diff-along (uri)
  "If the review's diff of another file is on screen, show that of URI."
  (when-let* ((window (get-buffer-window "*vc-diff*"))
              (compared (buffer-local-value 'ctx--compared (window-buffer window)))
              ((not (equal compared uri))))
    (save-selected-window (ctx--show-diff uri ctx--status))))

(defun ctx-review-tick (&optional undo)
  "Tick this file off.  With a prefix argument UNDO, take its tick back."
  (interactive "P")
  (ctx-execute "ctx.review.done" `(,@(ctx--reviewed-file) ,@(and undo '(:undo t)))
               (lambda (file)
                 (ctx--refresh-readings)
                 (ctx--say-with-progress
                  (concat (if undo "Unticked " "Ticked off ") (plist-get file :path))))))

(defun ctx-review-next ()
  "Go to the first change that you have not seen."
  (interactive)
  (let ((project (ctx--review-project "ctx.review.next")))
    (unless (ctx--file-buffer-p (window-buffer)) (ctx--leave-page))
    (ctx-execute "ctx.review.next" project
                 (lambda (file)
                   (ctx--refresh-readings)
                   (when file (ctx--take-diff-along (plist-get file :uri)))
                   (ctx--say-with-progress
                    (if (not file)
                        (format "Every file is done.  %s lists your notes"
                                (ctx--keys 'ctx-review-comments))
                      (format "%s; %s in this file" (ctx--where file)
                              (if (zerop (plist-get file :unseen)) "no more changes"
                                (ctx--count (plist-get file :unseen) "more change")))))))))

(defun ctx-review-done ()
  "Tick this file off, and go on to the next unseen change."
  (interactive)
  (ctx--call "ctx.review.done" (ctx--reviewed-file))
  (ctx-review-next))

(defun ctx--review-status (project)
  "The status of PROJECT with a review under way, which begins if need be."
  (ctx--call "ctx.review.files" project)
  (unless (plist-get (ctx--call "ctx.status" project) :review)
    (ctx--call "ctx.review.files" `(:base "" ,@project)))
  (ctx--call "ctx.status" project))

(defun ctx-review-diff ()
  "Show how this file differs from the base of the review."
  (interactive)
  (ctx--show-diff (plist-get (ctx--reviewed-file) :uri)
                  (ctx--review-status (ctx--review-project "ctx.review.files"))))

(defun ctx-review-base (base &optional pin)
  "Compare with the branch, tag or commit BASE from now on, under PIN.
An empty one means the default branch."
  (interactive
   (ctx--asking "ctx.review.files"
     (completing-read "Compare with (empty for the default branch): "
                      (cons "HEAD" (process-lines-ignore-status
                                    "git" "for-each-ref" "--format=%(refname:short)")))))
  (let ((pin (or pin (ctx--pin-context "ctx.review.files"))))
    (ctx-execute "ctx.review.files" `(:base ,base ,@pin)
                 (lambda (_files) (ctx--show-checklist (ctx--any-task pin))))))

(defun ctx-review-comments ()
  "Show the task's notes on lines, as Markdown to paste into a review."
  (interactive)
  (ctx--read "*ctx comments*" #'ctx--markdown-mode
             "ctx.review.comments" (ctx--review-project "ctx.review.comments")
             (lambda (comments)
               (save-excursion (insert (plist-get comments :markdown)))
               (when (zerop (buffer-size))
                 (insert (format "No comments yet.  C-u %s adds one." (ctx--keys 'ctx-note-add))))
               (ctx--link-paths))))

(defun ctx-review-end ()
  "Take the review out of the mode line.  Its ticks stay."
  (interactive)
  (ctx-execute "ctx.review.end" nil
               (lambda (_status)
                 (when-let* ((buffer (get-buffer ctx--checklist)))
                   (quit-windows-on buffer)
                   (kill-buffer buffer))
                 (message "The review has ended; its ticks stay"))))

(provide 'ctx-review)
;;; ctx-review.el ends here
