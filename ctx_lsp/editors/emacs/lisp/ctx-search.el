;;; ctx-search.el --- One picker over everywhere you have been  -*- lexical-binding: t; -*-

;;; Commentary:

;; The server matches and ranks as the user types.  A completion style of our own keeps Emacs from
;; filtering its results again, since a word may match what a row does not show.

;;; Code:

(require 'ctx-pick)

(defconst ctx--search-pause 0.1 "Seconds of no typing before the list is shown afresh.")

(defun ctx--search-try (string _table _predicate point)
  "Complete STRING, with the cursor at POINT, to itself."
  (cons string point))

(defun ctx--search-all (string table predicate _point)
  "All that TABLE has for STRING and PREDICATE."
  (funcall table string predicate t))

(add-to-list 'completion-styles-alist
             '(ctx-search ctx--search-try ctx--search-all "The server's own matching."))
(add-to-list 'completion-category-defaults '(ctx-search (styles ctx-search)))

(defun ctx--placeless-p (result)
  "Whether RESULT is a note that is tied to no line."
  (string-empty-p (plist-get result :path)))

(defun ctx--result-name (result all-projects)
  "The row of RESULT, with its project if the search is of ALL-PROJECTS."
  (ctx--join (and all-projects (plist-get result :project))
             (unless (ctx--placeless-p result) (ctx--where result))
             (when-let* ((name (plist-get result :name))) (format "[%s]" name))
             (if-let* ((note (plist-get result :note)))
                 (concat "» " (ctx--one-line note))
               (plist-get result :preview))))

(defun ctx--result-detail (result)
  "What stands beside RESULT."
  (ctx--join (unless (ctx--placeless-p result) (ctx--loss result))
             (plist-get result :symbol)
             (when-let* ((task (plist-get result :task))) (concat "in " task))
             (when-let* ((time (plist-get result :time))) (ctx--ago time))))

(defun ctx--list-while-typing (rows-for)
  "Keep the results of this prompt on screen, unless its front end does.
ROWS-FOR is the function that `ctx--searcher' gave."
  (when (and (eq completing-read-function #'completing-read-default)
             (not (bound-and-true-p vertico-mode)) (not (bound-and-true-p icomplete-mode)))
    (let* ((prompt (current-buffer))
           (listed nil)
           (list-results
            (lambda ()
              (with-current-buffer (window-buffer)
                (when (and (eq (current-buffer) prompt)
                           (not (equal listed (minibuffer-contents)))
                           (not (memq last-command '( minibuffer-next-completion
                                                      minibuffer-previous-completion))))
                  (let ((rows (funcall rows-for (minibuffer-contents) #'input-pending-p))
                        (completions-format 'one-column)
                        (completion-show-help nil)
                        (message-log-max nil))
                    (unless (input-pending-p)
                      (setq listed (minibuffer-contents))
                      (if rows (minibuffer-completion-help) (minibuffer-hide-completions))))))))
           (timer (run-with-idle-timer ctx--search-pause t list-results)))
      (use-local-map (define-keymap :parent (current-local-map) "?" #'self-insert-command))
      (add-hook 'minibuffer-exit-hook (lambda () (cancel-timer timer)) nil t))))

(defun ctx--searcher (all-projects results)
  "A function from what is typed to the rows for it, in ALL-PROJECTS or not.
It waits for the server, or until its second argument returns non-nil.
Each row is entered in the hash table RESULTS."
  (let ((replies (make-hash-table :test #'equal)))
    (lambda (query &optional give-up)
      (if (gethash query results)
          (list query)
        (unless (gethash query replies)
          (puthash query t replies)
          (ctx-execute "ctx.search"
                       `(:query ,query :project nil ,@(when all-projects '(:allProjects t)))
                       (lambda (found) (puthash query found replies))
                       (lambda (error) (puthash query [] replies) (ctx--complain error))))
        (ctx--wait-for (lambda ()
                         (or (vectorp (gethash query replies)) (funcall (or give-up #'ignore)))))
        (when (vectorp (gethash query replies))
          (cl-loop for (row . result)
                   in (ctx--label (gethash query replies)
                                  (lambda (result) (ctx--result-name result all-projects)))
                   do (puthash row result results) collect row))))))

(defun ctx--pick-result (all-projects)
  "Ask for a place where the user has been, in ALL-PROJECTS or in the open ones.
Words that are no row of the list stand for their best result."
  (let* ((results (make-hash-table :test #'equal))
         (rows-for (ctx--searcher all-projects results))
         (annotate (lambda (row) (ctx--annotation (ctx--result-detail (gethash row results)))))
         (table (lambda (string _predicate action)
                  (pcase action
                    ('metadata `(metadata (category . ctx-search) (annotation-function . ,annotate)
                                          (display-sort-function . identity)
                                          (cycle-sort-function . identity)))
                    ('t (funcall rows-for string))
                    ('lambda (and (gethash string results) t))
                    ('nil string))))
         (answer (minibuffer-with-setup-hook
                     (lambda () (ctx--allow-spaces) (ctx--list-while-typing rows-for))
                   ;; Another style would ask for everything when this one finds nothing.
                   (let ((completion-styles '(ctx-search)))
                     (completing-read (if all-projects "Search all projects: " "Search: ")
                                      table nil nil nil t)))))
    (gethash (or (car (funcall rows-for answer)) (user-error "Nothing matches %s" answer))
             results)))

(defun ctx-search (&optional all-projects)
  "Search the stops, marks and notes of every task, and go to one.
With a prefix argument, search ALL-PROJECTS.  Another task's file is only
looked at: it joins this task once you edit or mark it."
  (interactive "P")
  (ctx--project)
  (ctx--pin-context "ctx.search")
  (let ((result (ctx--pick-result all-projects)))
    (if (ctx--placeless-p result)
        (let ((message-log-max nil)) (message "%s" (plist-get result :note)))
      (ctx-execute "ctx.goto"
                   `( :uri ,(plist-get result :uri) :position ,(plist-get result :position)
                      :project nil ,@(when-let* ((task (plist-get result :task)))
                                       (list :task task)))))))

(provide 'ctx-search)
;;; ctx-search.el ends here
