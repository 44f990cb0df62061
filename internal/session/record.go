package session

import (
	"errors"
	"fmt"

	"github.com/goconsole/goconsole/internal/recording"
)

// StartRecording writes to a new file all that can be gone back to, and then all that comes.
func (s *Session) StartRecording(path string) (err error) {
	s.update(func() { err = s.startRecording(path) })
	return err
}

func (s *Session) startRecording(path string) error {
	start := s.live
	if len(s.tape.checkpoints) > 0 {
		start = s.tape.checkpoints[0].model
	} else if !start.store.Whole() {
		return errors.New("an update is arriving; try again")
	}
	file, err := recording.CreatePrivate(path)
	if err != nil {
		return err
	}
	w, err := recording.NewWriter(file)
	if err == nil && start.store.Whole() {
		err = start.store.Snapshot(w.Write)
	}
	for n := s.tape.first(); n < s.tape.end && err == nil; n++ {
		var update []byte
		if update, err = s.tape.unpack(n); err == nil {
			err = w.WriteEncoded(update)
		}
	}
	if err != nil {
		_ = file.Close() // the first error says more
		return err
	}
	s.recorder, s.recordingPath, s.recordingErr = w, path, nil
	return nil
}

// record stops the recording, and not the session, if the disk fills.
func (s *Session) record(update []byte) {
	if s.recorder == nil {
		return
	}
	if err := s.recorder.WriteEncoded(update); err != nil {
		_, _ = s.stopRecording() // the first error says more
		s.recordingErr = fmt.Errorf("recording stopped: %w", err)
	}
}

// StopRecording returns the path of the file, or "" if none was being written.
func (s *Session) StopRecording() (path string, err error) {
	s.update(func() { path, err = s.stopRecording() })
	return path, err
}

func (s *Session) stopRecording() (string, error) {
	w, path := s.recorder, s.recordingPath
	if s.recorder, s.recordingPath = nil, ""; w == nil {
		return "", nil
	}
	return path, w.Close()
}
