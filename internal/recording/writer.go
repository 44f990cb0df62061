package recording

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Writer hands each update to its file as soon as it is whole, so that a file
// whose writer is killed holds all but the last.
type Writer struct {
	file    io.WriteCloser
	packer  *zstd.Encoder
	scratch []byte
	// Updates counts the whole ones written.
	Updates int
}

// CreatePrivate makes a new file that only its owner can read. It never replaces one.
func CreatePrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// NewWriter starts a recording in file, and takes it over.
func NewWriter(file io.WriteCloser) (*Writer, error) {
	packer, err := zstd.NewWriter(file, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
	if err == nil {
		_, err = file.Write(binary.BigEndian.AppendUint16([]byte(magic), version))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{file: file, packer: packer}, nil
}

// Write adds a chunk. The first must begin a snapshot.
func (w *Writer) Write(chunk *pb.Update) (err error) {
	if w.scratch, err = AppendChunk(w.scratch[:0], chunk); err != nil {
		return err
	}
	return w.write(w.scratch, !chunk.GetMore())
}

// WriteEncoded adds a whole update that [AppendChunk] made.
func (w *Writer) WriteEncoded(update []byte) error { return w.write(update, true) }

func (w *Writer) write(chunks []byte, whole bool) (err error) {
	if _, err = w.packer.Write(chunks); err == nil && whole {
		if err = w.packer.Flush(); err == nil {
			w.Updates++
		}
	}
	return err
}

// Close marks the recording as complete, and closes the file.
func (w *Writer) Close() error { return cmp.Or(w.packer.Close(), w.file.Close()) }
