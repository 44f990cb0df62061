// Package recording saves a stream of updates to a file, and reads it back.
// docs/protocol.md describes the format.
package recording

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
	"google.golang.org/protobuf/proto"
)

// A file starts with the magic text, and then its version in two bytes.
const (
	magic   = "goconsole rec\n"
	version = 1
	// HeaderSize is enough of a file for [Is].
	HeaderSize = len(magic) + 2
)

// Limits on a file, so that a small one cannot claim much memory.
const (
	MaxChunk  = 2 << 20
	maxUpdate = 256 << 20
	maxWindow = 8 << 20
	// maxExpansion is how many times its own size a file may unpack to, past its first expansionSlack.
	maxExpansion   = 300
	expansionSlack = 4 << 20
)

// Errors that the returned ones wrap.
var (
	ErrCutOff  = errors.New("the recording is cut off")
	ErrCorrupt = errors.New("corrupt recording")
)

// Is reports whether a file that starts with header is a recording.
func Is(header []byte) bool { return bytes.HasPrefix(header, []byte(magic)) }

// Each chunk follows its length, whose top bit says that more of the update follows, and its checksum.
const (
	prefixSize = 8
	moreBit    = 1 << 31
)

var checksums = crc32.MakeTable(crc32.Castagnoli)

// AppendChunk adds one chunk to the encoded form of an update.
func AppendChunk(update []byte, chunk *pb.Update) ([]byte, error) {
	start := len(update) + prefixSize
	update, err := proto.MarshalOptions{}.MarshalAppend(append(update, make([]byte, prefixSize)...), chunk)
	if err != nil {
		return nil, err
	}
	length := uint32(len(update) - start)
	if length > MaxChunk {
		return nil, errors.New("the target sent a message over the limit of 2 MiB for a recording")
	}
	if chunk.GetMore() {
		length |= moreBit
	}
	binary.LittleEndian.PutUint32(update[start-8:], length)
	binary.LittleEndian.PutUint32(update[start-4:], crc32.Checksum(update[start:], checksums))
	return update, nil
}

// Decode sends on each chunk of an update that [AppendChunk] made, or that has been checked.
func Decode(update []byte, sink func(*pb.Update) error) error {
	for len(update) > 0 {
		end, chunk := prefixSize+int(binary.LittleEndian.Uint32(update)&^moreBit), new(pb.Update)
		if err := proto.Unmarshal(update[prefixSize:end], chunk); err != nil || chunk.GetMore() != (end < len(update)) {
			return ErrCorrupt
		}
		if err := sink(chunk); err != nil {
			return err
		}
		update = update[end:]
	}
	return nil
}
