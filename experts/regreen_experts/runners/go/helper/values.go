package regreencalls

import (
	"fmt"
	"reflect"
	"sort"
	"strings"
	"time"
	"unsafe"
)

const mostValues, mostCharacters, mostDepth = 5000, 80, 8

var (
	errorType    = reflect.TypeOf((*error)(nil)).Elem()
	locationType = reflect.TypeOf(time.UTC)
)

type place struct {
	kind    reflect.Type
	address uintptr
}

type copier struct {
	copies map[place]reflect.Value
	count  int
}

func copied(values []reflect.Value) []reflect.Value {
	own, twins := copier{copies: map[place]reflect.Value{}}, make([]reflect.Value, len(values))
	for at, value := range values {
		twins[at] = own.copy(value)
	}
	return twins
}

// shallow gives a copy that can be changed.
func shallow(value reflect.Value) reflect.Value {
	twin := reflect.New(value.Type()).Elem()
	twin.Set(value)
	return twin
}

// field gives a field of such a copy, exported or not.
func field(twin reflect.Value, at int) reflect.Value {
	own := twin.Field(at)
	return reflect.NewAt(own.Type(), unsafe.Pointer(own.UnsafeAddr())).Elem()
}

func (own *copier) copy(value reflect.Value) reflect.Value {
	if own.count++; own.count > mostValues {
		panic("too large")
	}
	kind, twin := value.Type(), shallow(value)
	// Errors and time zones are known by their identity.
	if value.IsZero() || kind.Implements(errorType) || kind == locationType {
		return twin
	}
	switch kind.Kind() {
	case reflect.Ptr:
		key := place{kind, value.Pointer()}
		if _, isKnown := own.copies[key]; !isKnown {
			own.copies[key] = reflect.New(kind.Elem())
			own.copies[key].Elem().Set(own.copy(value.Elem()))
		}
		twin.Set(own.copies[key])
	case reflect.Interface:
		twin.Set(own.copy(value.Elem()))
	case reflect.Struct:
		for at := 0; at < twin.NumField(); at++ {
			field(twin, at).Set(own.copy(field(twin, at)))
		}
	case reflect.Slice, reflect.Array:
		if kind.Kind() == reflect.Slice {
			twin.Set(reflect.MakeSlice(kind, value.Len(), value.Cap()))
		}
		for at := 0; at < value.Len(); at++ {
			twin.Index(at).Set(own.copy(value.Index(at)))
		}
	case reflect.Map:
		twin.Set(reflect.MakeMap(kind))
		for _, key := range value.MapKeys() {
			twin.SetMapIndex(key, own.copy(value.MapIndex(key)))
		}
	}
	return twin
}

func shapes(values []reflect.Value) string {
	parts, room := make([]string, len(values)), mostValues
	for at, value := range values {
		parts[at] = shape(value, mostDepth, &room)
	}
	return strings.Join(parts, ", ")
}

// shape is equal for equal values, wherever in memory they are.
func shape(value reflect.Value, depth int, room *int) string {
	if *room--; depth == 0 || *room < 0 {
		return "…"
	}
	var parts []string
	switch value.Kind() {
	case reflect.Ptr, reflect.Interface:
		if value.IsNil() {
			return "nil"
		}
		return shape(value.Elem(), depth-1, room)
	case reflect.Struct:
		for at := 0; at < value.NumField(); at++ {
			name := value.Type().Field(at).Name
			parts = append(parts, name+": "+shape(value.Field(at), depth-1, room))
		}
		return value.Type().Name() + "{" + strings.Join(parts, ", ") + "}"
	case reflect.Slice, reflect.Array:
		for at := 0; at < value.Len() && *room > 0; at++ {
			parts = append(parts, shape(value.Index(at), depth-1, room))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Map:
		for _, key := range value.MapKeys() {
			parts = append(parts, shape(key, depth-1, room)+": "+shape(value.MapIndex(key), depth-1, room))
		}
		sort.Strings(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return value.Kind().String()
	}
	return fmt.Sprintf("%#v", value)
}

func shortText(values []reflect.Value) string {
	if text := []rune(shapes(values)); len(text) > mostCharacters {
		return string(text[:mostCharacters-1]) + "…"
	} else if len(text) > 0 {
		return string(text)
	}
	return "nothing"
}

func near(value reflect.Value, depth int) (others []reflect.Value) {
	kind := value.Type()
	add := func(values ...interface{}) {
		for _, other := range values {
			others = append(others, reflect.ValueOf(other).Convert(kind))
		}
	}
	inner := func(part reflect.Value) []reflect.Value {
		if depth >= 2 {
			return nil
		}
		if all := near(part, depth+1); len(all) <= 3 {
			return all
		} else {
			return all[:3]
		}
	}
	switch own := kind.Kind(); {
	case own == reflect.Bool:
		add(!value.Bool())
	case reflect.Int <= own && own <= reflect.Int64:
		n := value.Int()
		add(n+1, n-1, -n, n*2, 0, n+10)
	case reflect.Uint <= own && own <= reflect.Uint64:
		n := value.Uint()
		if add(n+1, n*2, 0, n+10); n > 0 {
			add(n - 1)
		}
	case own == reflect.Float32 || own == reflect.Float64:
		n := value.Float()
		add(n+0.5, n-0.5, 0-n, n*2, 0, n+10)
	case own == reflect.String && value.Len() > 0:
		text, letters := value.String(), []rune(value.String())
		last := len(letters) - 1
		add(string(letters[1:]), string(letters[:last]), text+string(letters[last:]))
		add(string(letters[:1])+text, strings.ToUpper(text), text+text, "")
	case own == reflect.Slice && value.Len() > 0:
		n := value.Len()
		twin := func() reflect.Value { return reflect.AppendSlice(reflect.Zero(kind), value) }
		longer := reflect.Append(twin(), value.Index(n-1))
		others = append(others, value.Slice(1, n), value.Slice(0, n-1), longer, reflect.Zero(kind))
		for at := 0; at < n && at < 3; at++ {
			for _, item := range inner(value.Index(at)) {
				others = append(others, twin())
				others[len(others)-1].Index(at).Set(item)
			}
		}
	case own == reflect.Struct:
		// Only exported fields, since the others may have to agree with each other.
		for at := 0; at < kind.NumField() && at < 4; at++ {
			if kind.Field(at).PkgPath == "" {
				for _, item := range inner(value.Field(at)) {
					others = append(others, shallow(value))
					others[len(others)-1].Field(at).Set(item)
				}
			}
		}
	}
	return others
}
