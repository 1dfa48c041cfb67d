;;; ctx-pick.el --- Pick from the server's lists  -*- lexical-binding: t; -*-

;;; Commentary:

;; The prompt opens before the list has arrived, so that what is typed ahead goes to the prompt and
;; never into a file.

;;; Code:

(require 'ctx-session)

(defun ctx--where (place)
  "PLACE as path:line."
  (format "%s:%d" (plist-get place :path) (1+ (plist-get (plist-get place :position) :line))))

(defun ctx--glimpse (place)
  "The function and code at PLACE, and a warning if they are no longer there."
  (let ((status (plist-get place :status)))
    (string-join (delq nil (list (and (member status '("gone" "missing")) (format "(%s)" status))
                                 (plist-get place :symbol)
                                 (plist-get place :preview)))
                 "  ")))

(defun ctx--label (items name)
  "An alist of ITEMS under the distinct labels that the function NAME leads to."
  (let (labelled)
    (seq-doseq (item items)
      (let* ((base (funcall name item)) (label base) (count 1))
        (while (assoc label labelled)
          (setq label (format "%s<%d>" base (cl-incf count))))
        (push (cons label item) labelled)))
    (nreverse labelled)))

(cl-defun ctx--pick (prompt command &key argument (name :name) (detail #'ignore) empty new)
  "Ask with PROMPT for one of the items that COMMAND lists for ARGUMENT.
NAME is the key or function that names an item, and DETAIL a function
that annotates it.  EMPTY is shown if there are none.  Return the item,
or if NEW, a name that need not be in the list."
  (let* ((name (if (keywordp name) (lambda (item) (plist-get item name)) name))
         (arrived nil)
         (choices nil)
         (annotate (lambda (label)
                     (when-let* ((text (funcall detail (cdr (assoc label choices)))))
                       (concat "  " (propertize text 'face 'completions-annotations)))))
         (table (lambda (string predicate action)
                  (if (eq action 'metadata)
                      `(metadata (annotation-function . ,annotate)
                                 (display-sort-function . identity)
                                 (cycle-sort-function . identity))
                    (while (and ctx--connection (not arrived)) (accept-process-output nil 0.02))
                    (complete-with-action action choices string predicate)))))
    (ctx-execute command argument
                 (lambda (items)
                   (setq choices (ctx--label items name) arrived t)
                   (when (and empty (not choices)) (message "%s" empty)))
                 (lambda (error) (setq arrived t) (ctx--complain error)))
    (let ((answer (completing-read prompt table nil (not new))))
      (cond ((string-empty-p answer) (user-error "Nothing chosen"))
            (new answer)
            (t (cdr (assoc answer choices)))))))

(defun ctx--pick-name (prompt command &rest options)
  "Like `ctx--pick' with PROMPT, COMMAND and OPTIONS, but return the item's name."
  (plist-get (apply #'ctx--pick prompt command options) :name))

(defun ctx--pick-place (prompt command argument empty)
  "Ask with PROMPT for a place that COMMAND lists for ARGUMENT, and go there.
EMPTY is shown if there are none."
  (let ((place (ctx--pick prompt command :argument argument :empty empty
                          :name #'ctx--where :detail #'ctx--glimpse)))
    (ctx-execute "ctx.goto" (list :uri (plist-get place :uri)
                                  :position (plist-get place :position)))))

(defun ctx--pick-mark (prompt)
  "Ask with PROMPT for the name of a mark."
  (ctx--pick-name prompt "ctx.mark.list" :empty "No marks yet"
                  :detail (lambda (mark) (concat (ctx--where mark) "  " (ctx--glimpse mark)))))

(defun ctx--describe-task (task)
  "The annotation of TASK."
  (string-join (delq nil (list (ctx--count (plist-get task :files) "file")
                               (plist-get task :mode)
                               (and (eq (plist-get task :active) t) "active")))
               ", "))

(defun ctx--pick-task (prompt)
  "Ask with PROMPT for the name of an existing task."
  (ctx--pick-name prompt "ctx.task.list" :detail #'ctx--describe-task))

(defun ctx--pick-snapshot (prompt)
  "Ask with PROMPT for the name of a snapshot."
  (ctx--pick-name prompt "ctx.snapshot.list" :empty "No snapshots yet"
                  :detail (lambda (snapshot) (ctx--count (plist-get snapshot :files) "file"))))

(defun ctx--pick-note (prompt)
  "Ask with PROMPT for a note."
  (ctx--pick prompt "ctx.note.list" :name :text :empty "No notes yet"
             :detail (lambda (note)
                       (concat (and (eq (plist-get note :pinned) t) "pinned  ")
                               (and (plist-get note :place) (ctx--where (plist-get note :place)))))))

(defun ctx--pick-value (prompt &optional new)
  "Ask with PROMPT for a stored value, or if NEW, for any key."
  (ctx--pick prompt "ctx.value.list" :name :key :new new :empty (unless new "No values yet")
             :detail (lambda (entry)
                       (format "%s  %s" (plist-get entry :scope)
                               (ctx--json (plist-get entry :value))))))

(defun ctx--json (value)
  "VALUE, as the server sent it, in JSON."
  (decode-coding-string (json-serialize value :null-object nil :false-object :json-false) 'utf-8))

(defun ctx--count (number noun)
  "NUMBER and NOUN, in the plural if need be."
  (format "%d %s%s" number noun (if (= number 1) "" "s")))

(provide 'ctx-pick)
;;; ctx-pick.el ends here
