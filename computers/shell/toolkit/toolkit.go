// Package toolkit says where the office toolkit is: the Python libraries and the skills that install-toolkit puts on a
// machine for all its shells to share.
package toolkit

// Folder holds a folder of libraries for a version of Python, and the usercustomize.py that finds it.
const Folder = "/usr/local/lib/openbot"

// Skills holds short instructions for a good workbook, letter and deck.
const Skills = Folder + "/skills"

// Check is a command that succeeds in a shell that has the whole toolkit.
const Check = "command -v tesseract && command -v bsdtar && test -d $SKILLS && python3 -c 'import docx' 2>/dev/null"
