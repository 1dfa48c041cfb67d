;;; ctx-text.el --- Keep the server's copy of each buffer current  -*- lexical-binding: t; -*-

;;; Commentary:

;; A buffer is compared with the text last sent when the user pauses.  With no change hooks, typing
;; costs nothing, and edits made with those hooks inhibited cannot be missed.

;;; Code:

(require 'cl-lib)
(require 'ctx-connection)

(defcustom ctx-max-buffer-size (* 1024 1024)
  "The server reads larger files from disk, so it sees their edits only once saved."
  :type 'natnum
  :group 'ctx)

(cl-defstruct (ctx--document (:constructor ctx--document-create) (:copier nil))
  file text tick (version 0))

(defvar ctx--documents (make-hash-table :test #'eq) "What the server has, by buffer.")

(defun ctx--position (point)
  "POINT as an LSP position, whatever the narrowing."
  (save-excursion
    (without-restriction
      (goto-char point)
      (list :line (1- (line-number-at-pos)) :character (- (point) (pos-bol))))))

(defun ctx--point (position)
  "The point nearest to the LSP POSITION."
  (save-excursion
    (without-restriction
      (goto-char (point-min))
      (forward-line (plist-get position :line))
      (min (+ (point) (plist-get position :character)) (pos-eol)))))

(defun ctx--buffer-text ()
  "All the text of the current buffer."
  (without-restriction (buffer-substring-no-properties (point-min) (point-max))))

(defun ctx--unicode (text)
  "TEXT with a replacement character for each raw byte, which JSON cannot carry."
  (replace-regexp-in-string "[^\0-\uD7FF\uE000-\U0010FFFF]" "\uFFFD" (string-to-multibyte text) t t))

(defun ctx--common-prefix (one other)
  "How many characters the strings ONE and OTHER start with alike."
  (let ((difference (compare-strings one nil nil other nil nil)))
    (if (eq difference t) (length one) (1- (abs difference)))))

(defun ctx--change (old new)
  "The LSP change from the text OLD to NEW, which is the current buffer's."
  (let* ((head (ctx--common-prefix old new))
         (tail (ctx--common-prefix (reverse (substring old head)) (reverse (substring new head))))
         (start (ctx--position (1+ head)))
         (removed (split-string (substring old head (- (length old) tail)) "\n"))
         (end (list :line (+ (plist-get start :line) (length (cdr removed)))
                    :character (+ (length (car (last removed)))
                                  (if (cdr removed) 0 (plist-get start :character))))))
    (list :range (list :start start :end end)
          :text (ctx--unicode (substring new head (- (length new) tail))))))

(defun ctx--open-document ()
  "Give the server the current buffer."
  (ctx--add-folder (ctx--repository buffer-file-name))
  (when (<= (buffer-size) ctx-max-buffer-size)
    (let ((text (ctx--buffer-text))
          (language (replace-regexp-in-string "\\(-ts\\)?-mode\\'" "" (symbol-name major-mode))))
      (puthash (current-buffer)
               (ctx--document-create :file buffer-file-name :text text
                                     :tick (buffer-chars-modified-tick))
               ctx--documents)
      (ctx--notify :textDocument/didOpen
                   `(:textDocument ( :uri ,(ctx--uri buffer-file-name) :languageId ,language
                                     :version 0 :text ,(ctx--unicode text)))))))

(defun ctx--close-document ()
  "Take the current buffer from the server, which then reads the file."
  (when-let* ((document (gethash (current-buffer) ctx--documents)))
    (remhash (current-buffer) ctx--documents)
    (ctx--notify :textDocument/didClose
                 `(:textDocument (:uri ,(ctx--uri (ctx--document-file document)))))))

(defun ctx--send-change (document)
  "Send what has changed in the current buffer since DOCUMENT."
  (let ((old (ctx--document-text document))
        (new (ctx--buffer-text)))
    (setf (ctx--document-text document) new
          (ctx--document-tick document) (buffer-chars-modified-tick))
    (unless (string= old new)
      (ctx--notify :textDocument/didChange
                   `( :textDocument ( :uri ,(ctx--uri buffer-file-name)
                                      :version ,(cl-incf (ctx--document-version document)))
                      :contentChanges [,(ctx--change old new)])))))

(defun ctx--follow-rename (old)
  "Close the document of the current buffer, which no longer visits the file OLD."
  (ctx--close-document)
  (when (and (ctx--file-buffer-p) (not (file-exists-p old)))
    (ctx--notify :workspace/didRenameFiles
                 `(:files [(:oldUri ,(ctx--uri old) :newUri ,(ctx--uri buffer-file-name))]))))

(defun ctx--sync-buffer ()
  "Bring the server's copy of the current buffer up to date."
  (when-let* ((document (gethash (current-buffer) ctx--documents)))
    (cond ((not (equal buffer-file-name (ctx--document-file document)))
           (ctx--follow-rename (ctx--document-file document)))
          ((/= (buffer-chars-modified-tick) (ctx--document-tick document))
           (ctx--send-change document))))
  (when (and (not (gethash (current-buffer) ctx--documents)) (ctx--file-buffer-p))
    (ctx--open-document)))

(defun ctx--sync-buffers ()
  "Sync the buffers that the server has, and any that it could not read from disk."
  (dolist (buffer (buffer-list))
    (when (or (gethash buffer ctx--documents)
              (and (buffer-file-name buffer) (buffer-modified-p buffer)))
      (with-current-buffer buffer (ctx--sync-buffer)))))

(defun ctx--after-save ()
  "Tell the server that the current buffer was saved."
  (when (gethash (current-buffer) ctx--documents)
    (ctx--sync-buffer)
    (ctx--notify :textDocument/didSave `(:textDocument (:uri ,(ctx--uri buffer-file-name))))))

(defun ctx--after-revert ()
  "Send the reverted text afresh, since it is no edit of the user's."
  (when (gethash (current-buffer) ctx--documents)
    (ctx--close-document)
    (ctx--sync-buffer)))

(provide 'ctx-text)
;;; ctx-text.el ends here
