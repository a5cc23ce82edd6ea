// Package teamwork tests whole jobs that several real harnesses do together, with no rules file.
package teamwork
