package export

import (
	"strings"
	"time"

	"github.com/goconsole/goconsole/internal/store"
	"github.com/goconsole/goconsole/internal/symbol"
	"go.opentelemetry.io/otel/attribute"
	semconv "go.opentelemetry.io/otel/semconv/v1.45.0"
)

func seconds(key string, d time.Duration) attribute.KeyValue {
	return attribute.Float64(key, d.Seconds())
}

func groupAttributes(g *store.Group) []attribute.KeyValue {
	attributes := []attribute.KeyValue{attribute.String("goconsole.group", g.GetName()), attribute.String("goconsole.task.kind", g.KindName())}
	if g.GetExecutor() != "" {
		attributes = append(attributes, attribute.String("goconsole.executor", g.GetExecutor()))
	}
	return attributes
}

func codeAttributes(at *symbol.Frame) []attribute.KeyValue {
	if at.Place() == "" {
		return nil
	}
	return []attribute.KeyValue{semconv.CodeFunctionName(at.Function), semconv.CodeFilePath(at.File), semconv.CodeLineNumber(int(at.Line))}
}

// maxFrames keeps a stack to a few kilobytes.
const maxFrames = 32

func stackAttributes(at *symbol.Frame, stack symbol.Stack) []attribute.KeyValue {
	if len(stack) == 0 {
		return codeAttributes(at)
	}
	return append(codeAttributes(at), semconv.CodeStacktrace(strings.Join(stack[:min(len(stack), maxFrames)].Lines(), "\n")))
}
