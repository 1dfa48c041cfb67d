;;; ctx-links.el --- Make the paths in Markdown into buttons  -*- lexical-binding: t; -*-

;;; Commentary:

;; The server writes each path as a code span, such as `cart.py:42`.

;;; Code:

(require 'ctx-session)

(defun ctx--follow-link (argument)
  "Run `ctx.goto' with ARGUMENT, in another window than this page's."
  (ctx--leave-page)
  (ctx-execute "ctx.goto" argument))

(defun ctx--leave-page ()
  "Select the window in which a file should open, so that this page stays."
  (select-window
   (or (car (seq-sort-by #'window-use-time #'>
                         (seq-filter (lambda (window) (ctx--file-buffer-p (window-buffer window)))
                                     (window-list))))
       (get-mru-window nil nil t)
       (selected-window))))

(defun ctx--link-paths (&optional task)
  "Make a button of each code span that names a file under `default-directory'.
If the page is about another TASK, its files are only looked at."
  (save-excursion
    (goto-char (point-min))
    (while (re-search-forward "\\(`+\\) ?\\(.+?\\)\\(?::\\([0-9]+\\)\\)? ?\\1" nil t)
      (let ((start (match-beginning 0))
            (line (and (match-string 3) (string-to-number (match-string 3))))
            (file (match-string-no-properties 2)))
        (save-match-data
          ;; Any text may stand in a span, and must not be taken for a remote file's name.
          (let ((file-name-handler-alist nil))
            (setq file (expand-file-name file)
                  file (and (file-regular-p file) file)))
          (when file
            (make-button start (point) 'action #'ctx--follow-link 'follow-link t
                         'button-data
                         `( :uri ,(ctx--uri file)
                            ,@(and line `(:position (:line ,(max 0 (1- line)) :character 0)))
                            ,@(and task (list :task task))))))))))

(provide 'ctx-links)
;;; ctx-links.el ends here
