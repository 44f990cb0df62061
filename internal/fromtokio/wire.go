package fromtokio

import (
	"strconv"
	"strings"
	"unique"

	"github.com/goconsole/goconsole/internal/format"
	tokiopb "github.com/goconsole/goconsole/proto/rs/tokio/console/instrument"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// update is a tokiopb.Update whose parts are yet to be decoded.
type update struct {
	now                                    *timestamppb.Timestamp
	tasks, resources, operations, metadata []byte
}

func split(message []byte) (*update, error) {
	u := new(update)
	err := eachField(message, func(number protowire.Number, data []byte, _ uint64) error {
		if parts := [...]*[]byte{2: &u.tasks, 3: &u.resources, 4: &u.operations, 5: &u.metadata}; number >= 2 && number <= 5 {
			*parts[number] = data
		} else if number == 1 {
			u.now = new(timestamppb.Timestamp)
			return proto.Unmarshal(data, u.now)
		}
		return nil
	})
	if err != nil {
		return nil, errBad
	}
	return u, nil
}

func (u *update) dropped() (total int64) {
	count := func(part []byte, field protowire.Number) {
		_ = eachField(part, func(number protowire.Number, _ []byte, n uint64) error { // an error will come again
			if number == field {
				total += amount(n)
			}
			return nil
		})
	}
	count(u.tasks, 4)
	count(u.resources, 4)
	count(u.operations, 3)
	return total
}

// eachField gives data for a field with a length, and n for a varint.
func eachField(message []byte, visit func(number protowire.Number, data []byte, n uint64) error) error {
	for len(message) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			return errBad
		}
		var data []byte
		var n uint64
		var size int
		switch message = message[tagSize:]; kind {
		case protowire.BytesType:
			data, size = protowire.ConsumeBytes(message)
		case protowire.VarintType:
			n, size = protowire.ConsumeVarint(message)
		default:
			size = protowire.ConsumeFieldValue(number, kind, message)
		}
		if size < 0 {
			return errBad
		}
		if err := visit(number, data, n); err != nil {
			return err
		}
		message = message[size:]
	}
	return nil
}

// maxEntity is far more than tokio's largest. A larger one is passed over.
const maxEntity = 64 << 10

type pointer[T any] interface {
	*T
	proto.Message
}

// eachMessage decodes the elements of a repeated field, into one value that it uses again.
func eachMessage[T any, P pointer[T]](message []byte, field protowire.Number, visit func(P)) error {
	element := P(new(T))
	return eachField(message, func(number protowire.Number, data []byte, _ uint64) error {
		if number != field || len(data) > maxEntity {
			return nil
		}
		err := proto.Unmarshal(data, element)
		if err == nil {
			visit(element)
		}
		return err
	})
}

// eachEntry is eachMessage for a map from ids.
func eachEntry[T any, P pointer[T]](message []byte, field protowire.Number, visit func(uint64, P)) error {
	value := P(new(T))
	return eachField(message, func(number protowire.Number, entry []byte, _ uint64) error {
		if number != field || len(entry) > maxEntity {
			return nil
		}
		var id uint64
		var encoded []byte
		err := eachField(entry, func(number protowire.Number, data []byte, n uint64) error {
			switch number {
			case 1:
				id = n
			case 2:
				encoded = data
			}
			return nil
		})
		if err == nil {
			err = proto.Unmarshal(encoded, value)
		}
		if err == nil {
			visit(id, value)
		}
		return err
	})
}

func (t *Translator) fieldName(f *tokiopb.Field) string {
	if index, ok := f.GetName().(*tokiopb.Field_NameIndex); ok {
		if names := t.fieldNames[f.GetMetadata().GetId()]; index.NameIndex < uint64(len(names)) {
			return names[index.NameIndex]
		}
	}
	return f.GetTextName()
}

func fieldValue(f *tokiopb.Field) string {
	switch v := f.GetValue().(type) {
	case *tokiopb.Field_Unsigned:
		return strconv.FormatUint(v.Unsigned, 10)
	case *tokiopb.Field_Signed:
		return strconv.FormatInt(v.Signed, 10)
	case *tokiopb.Field_Flag:
		return strconv.FormatBool(v.Flag)
	default:
		return f.GetDebug() + f.GetText()
	}
}

func (t *Translator) attributes(list []*tokiopb.Attribute) string {
	pairs := make([]string, len(list))
	for i, a := range list {
		pairs[i] = t.fieldName(a.GetField()) + "=" + fieldValue(a.GetField()) + a.GetUnit()
	}
	return shared(strings.Join(pairs, " "))
}

// shared cuts text to length, and has all who hold the same share its memory.
func shared(text string) string { return unique.Make(format.Clip(text, maxText)).Value() }
