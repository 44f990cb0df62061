package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"
	pb "github.com/goconsole/goconsole/proto/goconsole/v1"
)

// Read sends on the chunks of every whole update in a recording. If the file
// then ends before its writer closed it, it returns [ErrCutOff].
func Read(file io.Reader, sink func(*pb.Update) error) error {
	var header [HeaderSize]byte
	if _, err := io.ReadFull(file, header[:]); err != nil || !Is(header[:]) {
		return ErrCutOff
	}
	if v := binary.BigEndian.Uint16(header[len(magic):]); v != version {
		return fmt.Errorf("the recording is in format %d, and this goconsole reads format %d: update it", v, version)
	}
	r := reader{packed: counter{Reader: file}}
	unpacker, err := zstd.NewReader(&r.packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	r.unpacked.Reader = unpacker
	for {
		switch err := r.readUpdate(); {
		case err == nil:
		case errors.Is(err, io.EOF) && r.unpacked.count > 0 && len(r.update) == prefixSize:
			return nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return ErrCutOff
		default:
			return fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		if err := Decode(r.update, sink); err != nil {
			return err
		}
	}
}

type counter struct {
	io.Reader
	count int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}

type reader struct {
	packed, unpacked counter
	update           []byte
}

// readUpdate reads and checks every chunk of an update before any is used.
func (r *reader) readUpdate() error {
	r.update = r.update[:0]
	for more := true; more; {
		prefix, err := r.read(prefixSize)
		if err != nil {
			return err
		}
		length, checksum := binary.LittleEndian.Uint32(prefix), binary.LittleEndian.Uint32(prefix[4:])
		length, more = length&^moreBit, length&moreBit != 0
		switch {
		case length > MaxChunk:
			return errors.New("a message is over the limit of 2 MiB")
		case len(r.update) > maxUpdate:
			return errors.New("an update is over the limit of 256 MiB")
		case r.unpacked.count > expansionSlack+maxExpansion*r.packed.count:
			return fmt.Errorf("it unpacks to over the limit of %d times its size", maxExpansion)
		}
		chunk, err := r.read(int(length))
		if err != nil {
			return err
		}
		if crc32.Checksum(chunk, checksums) != checksum {
			return errors.New("a checksum is wrong")
		}
	}
	return nil
}

func (r *reader) read(n int) ([]byte, error) {
	start := len(r.update)
	r.update = slices.Grow(r.update, n)[:start+n]
	_, err := io.ReadFull(&r.unpacked, r.update[start:])
	return r.update[start:], err
}
