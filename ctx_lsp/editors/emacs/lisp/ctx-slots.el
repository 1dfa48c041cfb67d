;;; ctx-slots.el --- The task's nine slots, and a list of them to edit  -*- lexical-binding: t; -*-

;;; Commentary:

;; Line N of the list is slot N.  A line is known by its text, so any way of moving it works.

;;; Code:

(require 'ctx-pick)

(defconst ctx--slot-count 9)
(defconst ctx--slots-buffer "*ctx slots*")

(defvar-local ctx--slots nil "Alist of the lines that the list began with, and their slots.")
(defvar-local ctx--slots-pin nil "The project and task whose slots these are.")

(defun ctx-slot-add (&optional line)
  "Put this file in the next free slot, or with a prefix argument, this LINE.
A file's slot leads to wherever you last were in it."
  (interactive "P")
  (ctx--insist-on-cursor)
  (ctx-execute "ctx.slot.add" (when line '(:wholeFile :json-false))
               (lambda (slot) (message "Slot %s: %s" (plist-get slot :name) (ctx--where slot)))))

(defun ctx-slot-goto (number &optional pin)
  "Go to the slot NUMBER, under PIN.
That is the prefix argument, or else the digit that ends the key."
  (interactive
   (let ((key (event-basic-type last-command-event)))
     (cond (current-prefix-arg (list (prefix-numeric-value current-prefix-arg)))
           ((and (characterp key) (<= ?1 key ?9)) (list (- key ?0)))
           (t (ctx--asking "ctx.mark.goto" (read-number "Slot: " 1))))))
  (unless (<= 1 number ctx--slot-count) (user-error "The slots are 1 to %d" ctx--slot-count))
  (ctx--go "ctx.mark.goto" `(:name ,(number-to-string number) ,@pin) nil
           (lambda (error)
             (if (eql (plist-get error :code) -32602)
                 (message "Slot %d is empty.  %s fills the next free one, and %s %d this one"
                          number (ctx--keys 'ctx-slot-add) (ctx--keys 'ctx-mark-set) number)
               (ctx--complain error)))))

;;;; The list

(defvar-keymap ctx-slots-mode-map
  "RET" #'ctx-slots-visit "C-c C-c" #'ctx-slots-save "<remap> <save-buffer>" #'ctx-slots-save
  "C-c C-k" #'ctx-slots-cancel "M-<up>" #'ctx-slots-move-up "M-<down>" #'ctx-slots-move-down
  "M-p" #'ctx-slots-move-up "M-n" #'ctx-slots-move-down)

(define-derived-mode ctx-slots-mode nil "Slots"
  "Edit the slots as text: move or delete lines, or add a path or path:line.
A blank line leaves its slot empty."
  :interactive nil
  (setq-local revert-buffer-function (lambda (&rest _) (ctx--fill-slots (ctx--list-slots)))
              display-line-numbers t
              header-line-format
              (substitute-command-keys
               (concat "\\<ctx-slots-mode-map> \\[ctx-slots-visit] go  \\[ctx-slots-move-up] "
                       "\\[ctx-slots-move-down] move  \\[ctx-slots-save] save  "
                       "\\[ctx-slots-cancel] cancel"))))

(defun ctx--only-slots (marks)
  "Those of MARKS that are slots."
  (seq-filter (lambda (mark) (string-match-p "\\`[1-9]\\'" (plist-get mark :name))) marks))

(defun ctx--list-slots ()
  "The present slots of this list's task."
  (ctx--only-slots (ctx--call "ctx.mark.list" ctx--slots-pin)))

(defun ctx--fill-slots (slots)
  "Make this buffer the list of SLOTS."
  (let ((line (line-number-at-pos)))
    (setq ctx--slots (ctx--label slots (lambda (slot) (ctx--join (ctx--where slot) (ctx--loss slot)))))
    (erase-buffer)
    (pcase-dolist (`(,text . ,slot) ctx--slots)
      (insert (make-string (max 0 (- (string-to-number (plist-get slot :name)) (line-number-at-pos)))
                           ?\n)
              text "\n"))
    (goto-char (point-min))
    (forward-line (1- line))
    (setq buffer-undo-list nil)
    (set-buffer-modified-p nil)))

(defun ctx-slots ()
  "Edit the task's slots as a list."
  (interactive)
  (let* ((pin (ctx--pin-context "ctx.mark.list"))
         (slots (ctx--only-slots (ctx--call "ctx.mark.list" pin))))
    (with-current-buffer (get-buffer-create ctx--slots-buffer)
      (unless (and (buffer-modified-p) (equal pin ctx--slots-pin))
        (ctx-slots-mode)
        (setq ctx--slots-pin pin
              default-directory (file-name-as-directory (ctx--file (plist-get pin :project))))
        (ctx--fill-slots slots)))
    ;; A side window is no part of the screen, and leaves the others' sizes as they were.
    (pop-to-buffer ctx--slots-buffer
                   `(display-buffer-in-side-window (window-height . ,(+ ctx--slot-count 3))))))

(defun ctx--read-slot-line (text)
  "What the line TEXT asks for: nil, a slot's name, or the arguments to add one."
  (cond
   ((string-empty-p text) nil)
   ((assoc text ctx--slots) (plist-get (cdr (assoc text ctx--slots)) :name))
   ((file-regular-p text) (list :uri (ctx--uri text)))
   ((pcase text
      ((rx bos (let file (+ nonl)) ":" (let line (any "1-9") (* digit)) eos)
       (when (file-regular-p file)
         (list :uri (ctx--uri file) :wholeFile :json-false
               :position (list :line (1- (string-to-number line)) :character 0))))))
   (t (user-error "There is no file %s" text))))

(defun ctx--read-slots ()
  "The `ctx--read-slot-line' of each line, up to the last that is not blank."
  (let* ((lines (mapcar #'string-trim (split-string (string-trim-right (buffer-string)) "\n")))
         (filled (remove "" lines)))
    (when (length> lines ctx--slot-count) (user-error "There are only %d slots" ctx--slot-count))
    (when-let* ((twice (seq-find (lambda (line) (member line (cdr (member line filled)))) filled)))
      (user-error "%s is in the list twice" twice))
    (mapcar #'ctx--read-slot-line lines)))

(defun ctx--arrange-slots (names)
  "Put the slots of NAMES in that order, and remove the others."
  (ctx--call "ctx.slot.arrange" `(:order ,(vconcat names) ,@ctx--slots-pin)))

(defun ctx--store-slots ()
  "Make the slots what this list says."
  (let ((wanted (ctx--read-slots))
        (identify (lambda (slot) (list (plist-get slot :name) (plist-get slot :uri)))))
    (unless (equal (mapcar identify (ctx--list-slots))
                   (mapcar identify (mapcar #'cdr ctx--slots)))
      (user-error "The slots have changed meanwhile; %s shows them" (ctx--keys 'revert-buffer)))
    ;; Removing comes first, to make room for what is added.
    (ctx--arrange-slots (mapcar (lambda (each) (and (stringp each) each)) wanted))
    (when (seq-some #'consp wanted)
      (let ((names (cl-loop for each in wanted for number from 1
                            collect (and (stringp each) (number-to-string number)))))
        (cl-loop for each in wanted for name on names
                 when (consp each)
                 do (let ((added (plist-get (ctx--call "ctx.slot.add" (append each ctx--slots-pin))
                                            :name)))
                      (unless (member added names) (setcar name added))))
        (ctx--arrange-slots names)))
    (let ((removed (- (length ctx--slots) (seq-count #'stringp wanted))))
      (if (zerop removed)
          (message "Saved the slots")
        (message "Removed %s%s" (ctx--count removed "slot")
                 (ctx--undo-hint (if (= removed 1) "it" "each")))))))

(defun ctx-slots-cancel ()
  "Close the list, and leave the slots as they were."
  (interactive nil ctx-slots-mode)
  (quit-windows-on ctx--slots-buffer t))

(defun ctx-slots-save ()
  "Make the slots what the list says, and close it."
  (interactive nil ctx-slots-mode)
  (when (buffer-modified-p) (ctx--store-slots))
  (ctx-slots-cancel))

(defun ctx-slots-visit ()
  "Save the list, and go to the slot on this line."
  (interactive nil ctx-slots-mode)
  (let ((number (line-number-at-pos)) (pin ctx--slots-pin))
    (ctx-slots-save)
    (ctx-slot-goto number pin)))

(defun ctx-slots-move-up ()
  "Swap this slot with the one above."
  (interactive nil ctx-slots-mode)
  (unless (= (pos-bol) (point-min))
    (transpose-lines 1)
    (forward-line -2)))

(defun ctx-slots-move-down ()
  "Swap this slot with the one below."
  (interactive nil ctx-slots-mode)
  (when (< (pos-bol 2) (point-max))
    (forward-line 1)
    (transpose-lines 1)
    (forward-line -1)))

(defun ctx--refresh-slots (kinds)
  "Follow the KINDS of record that changed, in a list that has not been edited."
  (when-let* (((member "mark" kinds))
              (buffer (get-buffer ctx--slots-buffer)))
    (ctx--request "ctx.mark.list" (buffer-local-value 'ctx--slots-pin buffer)
                  (lambda (marks)
                    (when (and (buffer-live-p buffer) (not (buffer-modified-p buffer)))
                      (with-current-buffer buffer (ctx--fill-slots (ctx--only-slots marks)))))
                  #'ignore)))

(add-hook 'ctx--records-hook #'ctx--refresh-slots)

(provide 'ctx-slots)
;;; ctx-slots.el ends here
