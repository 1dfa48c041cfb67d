;;; ctx-pick.el --- Pick from the server's lists  -*- lexical-binding: t; -*-

;;; Commentary:

;; The prompt opens before the list has arrived, so that what is typed ahead goes to the prompt and
;; never into a file.

;;; Code:

(require 'ctx-session)

(defun ctx--where (place)
  "PLACE as path:line, or as its path if it stands for the whole file."
  (if (eq (plist-get place :wholeFile) t)
      (plist-get place :path)
    (format "%s:%d" (plist-get place :path) (1+ (plist-get (plist-get place :position) :line)))))

(defun ctx--loss (place)
  "A warning if the code at PLACE is no longer there, or nil."
  (when (member (plist-get place :status) '("gone" "missing"))
    (propertize (format "(%s)" (plist-get place :status)) 'face 'ctx-gone)))

(defun ctx--join (&rest parts)
  "Those of PARTS that are not nil, side by side."
  (string-join (delq nil parts) "  "))

(defun ctx--glimpse (place)
  "The function and code at PLACE, and a warning if they are no longer there."
  (ctx--join (ctx--loss place) (plist-get place :symbol) (plist-get place :preview)))

(defun ctx--one-line (text)
  "TEXT with its lines side by side."
  (string-join (split-string text "[\r\n]+" t "[ \t]+") " / "))

(defun ctx--ago (time)
  "How long ago TIME was, which is in milliseconds."
  (let ((minutes (floor (- (float-time) (/ time 1000.0)) 60)))
    (cond ((< minutes 1) "just now")
          ((< minutes 60) (concat (ctx--count minutes "minute") " ago"))
          ((< minutes 1440) (concat (ctx--count (/ minutes 60) "hour") " ago"))
          (t (concat (ctx--count (/ minutes 1440) "day") " ago")))))

(defun ctx--annotation (text)
  "TEXT as it stands beside a choice."
  (let ((text (concat "  " text)))
    (add-face-text-property 0 (length text) 'completions-annotations t text)
    text))

(defun ctx--label (items name)
  "An alist of ITEMS under the distinct labels that the function NAME leads to."
  (let (labelled)
    (seq-doseq (item items)
      (let* ((base (funcall name item)) (label base) (count 1))
        (while (assoc label labelled)
          (setq label (format "%s<%d>" base (cl-incf count))))
        (push (cons label item) labelled)))
    (nreverse labelled)))

(cl-defun ctx--pick (prompt command &key argument (name :name) (detail #'ignore) empty new first
                            before)
  "Ask with PROMPT for one of the items that COMMAND lists for ARGUMENT.
NAME is the key or function that names an item, and DETAIL a function
that annotates it.  EMPTY is shown if there are none.  Return the item,
or if NEW, a name that need not be in the list.  If FIRST, an empty
answer means the first item.  The items BEFORE come ahead of the list."
  (let* ((name (if (keywordp name) (lambda (item) (plist-get item name)) name))
         (arrived nil)
         (choices nil)
         (wait (lambda () (ctx--wait-for (lambda () arrived))))
         (annotate (lambda (label)
                     (when-let* ((text (funcall detail (cdr (assoc label choices)))))
                       (ctx--annotation text))))
         (table (lambda (string predicate action)
                  (if (eq action 'metadata)
                      `(metadata (annotation-function . ,annotate)
                                 (display-sort-function . identity)
                                 (cycle-sort-function . identity))
                    (funcall wait)
                    (complete-with-action action choices string predicate)))))
    (ctx-execute command argument
                 (lambda (items)
                   (setq choices (ctx--label (vconcat before items) name) arrived t)
                   (when (and empty (not choices)) (message "%s" empty)))
                 (lambda (error) (setq arrived t) (ctx--complain error)))
    (let ((answer (minibuffer-with-setup-hook #'ctx--allow-spaces
                    (completing-read prompt table nil (not new)))))
      (cond ((not (string-empty-p answer)) (if new answer (cdr (assoc answer choices))))
            (first (funcall wait) (or (cdar choices) (user-error "%s" empty)))
            (t (user-error "Nothing chosen"))))))

(defun ctx--allow-spaces ()
  "Let SPC type a space in this prompt, as names may have them."
  (when (eq (key-binding " ") #'minibuffer-complete-word)
    (use-local-map (define-keymap :parent (current-local-map) "SPC" #'self-insert-command))))

(defun ctx--pick-name (prompt command &rest options)
  "Like `ctx--pick' with PROMPT, COMMAND and OPTIONS, but return the item's name."
  (plist-get (apply #'ctx--pick prompt command options) :name))

(defun ctx--pick-place (prompt command argument empty)
  "Ask with PROMPT for a place that COMMAND lists for ARGUMENT, and go there.
EMPTY is shown if there are none."
  (pcase-let ((`(,place ,pin) (ctx--asking "ctx.goto"
                                (ctx--pick prompt command :argument argument :empty empty
                                           :name #'ctx--where :detail #'ctx--glimpse))))
    (ctx-execute "ctx.goto"
                 `(:uri ,(plist-get place :uri) :position ,(plist-get place :position) ,@pin))))

(defun ctx--describe-task (task)
  "The annotation of TASK."
  (string-join (delq nil (list (ctx--count (plist-get task :files) "file")
                               (plist-get task :mode)
                               (when-let* ((ending (plist-get task :finished)))
                                 (concat "branch " ending))
                               (and (eq (plist-get task :active) t) "active")))
               ", "))

(defun ctx--pick-task (prompt)
  "Ask with PROMPT for the name of an existing task."
  (ctx--pick-name prompt "ctx.task.list" :detail #'ctx--describe-task))

(defun ctx--pick-snapshot (prompt)
  "Ask with PROMPT for the name of a snapshot."
  (ctx--pick-name prompt "ctx.snapshot.list" :empty "No snapshots yet"
                  :detail (lambda (snapshot) (ctx--count (plist-get snapshot :files) "file"))))

(defun ctx--pick-value (prompt &optional new)
  "Ask with PROMPT for a stored value, or if NEW, for any key."
  (ctx--pick prompt "ctx.value.list" :name :key :new new :empty (unless new "No values yet")
             :detail (lambda (entry)
                       (format "%s  %s" (plist-get entry :scope)
                               (ctx--json (plist-get entry :value))))))

(defun ctx--json (value)
  "VALUE, as the server sent it, in JSON."
  (decode-coding-string (json-serialize value :null-object nil :false-object :json-false) 'utf-8))

(provide 'ctx-pick)
;;; ctx-pick.el ends here
