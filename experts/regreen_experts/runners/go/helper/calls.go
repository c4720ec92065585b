// Package regreencalls is added to a module's copy. It calls each version of a function on copies
// of the tests' arguments, and on others near them. tools/comparing.py reads the lines it writes.
package regreencalls

import (
	"encoding/json"
	"hash/crc32"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"time"
)

const (
	present                     = -1
	mostOwn, mostNear, nearEach = 100, 120, 16
	callTime, allTime           = 400 * time.Millisecond, 1500 * time.Millisecond
)

type result struct {
	Kind   string `json:"kind"`
	Text   string `json:"text"`
	Digest uint32 `json:"digest"`
}

var (
	unknown     = result{Kind: "unknown"}
	file        = os.Getenv("REGREEN_COMPARISONS")
	version     = int32(present)
	busy        int32
	seen        = map[string]bool{}
	hung        = map[int]bool{}
	owns, nears int
	spent       time.Duration
)

// Pick gives the key of the body that is to run now.
func Pick(bodies interface{}) int {
	at := int(atomic.LoadInt32(&version))
	if reflect.ValueOf(bodies).MapIndex(reflect.ValueOf(at)).IsValid() {
		return at
	}
	return present
}

// Observe takes the function's name and its parameters', its bodies, and pointers to its arguments.
func Observe(labels []string, bodies interface{}, pointers ...interface{}) {
	if !atomic.CompareAndSwapInt32(&busy, 0, 1) {
		return
	}
	started := time.Now()
	defer func() {
		_ = recover() // The arguments are too large to copy.
		spent += time.Since(started)
		// A call that hangs can't be stopped, and its own calls must not count as the tests'.
		if owns++; len(hung) == 0 && owns < mostOwn && spent < allTime {
			atomic.StoreInt32(&busy, 0)
		}
	}()
	input := make([]reflect.Value, len(pointers))
	for at, pointer := range pointers {
		input[at] = reflect.ValueOf(pointer).Elem()
	}
	if !compare(labels, reflect.ValueOf(bodies), input, false) {
		return
	}
	for row, tried := 0, 0; row < nearEach; row++ {
		for at, value := range input {
			if others := near(value, 0); row < len(others) && tried < nearEach && nears < mostNear {
				other := append([]reflect.Value{}, input...)
				other[at] = others[row]
				if tried++; compare(labels, reflect.ValueOf(bodies), other, true) {
					nears++
				}
			}
		}
	}
}

// compare tells whether the input was of use.
func compare(labels []string, bodies reflect.Value, input []reflect.Value, isNear bool) bool {
	key := shapes(input)
	if wasOwn, isSeen := seen[key]; wasOwn || (isSeen && isNear) {
		return false
	}
	seen[key] = !isNear
	now := outcome(bodies, present, input)
	if now == unknown || hung[present] {
		return false
	}
	results := map[int]result{}
	for _, key := range bodies.MapKeys() {
		if at := int(key.Int()); at != present {
			results[at] = outcome(bodies, at, input)
		}
	}
	// The function may keep state or draw on chance.
	if outcome(bodies, present, input) != now {
		return false
	}
	given := make([]string, len(input))
	for at := range input {
		given[at] = labels[at+1] + "=" + shortText(input[at:at+1])
	}
	text := labels[0] + "(" + strings.Join(given, ", ") + ")"
	line, _ := json.Marshal(map[string]interface{}{"near": isNear, "text": text, "results": results})
	if out, err := os.OpenFile(file, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0600); err == nil {
		_, _ = out.Write(append(line, '\n'))
		_ = out.Close()
	}
	return true
}

func outcome(bodies reflect.Value, at int, input []reflect.Value) result {
	if hung[at] {
		return unknown
	}
	body, own, ended := bodies.MapIndex(reflect.ValueOf(at)), copied(input), make(chan result, 1)
	call := body.Call
	if body.Type().IsVariadic() {
		call = body.CallSlice
	}
	atomic.StoreInt32(&version, int32(at))
	defer atomic.StoreInt32(&version, present)
	go func() {
		end := unknown
		defer func() {
			if recover() != nil {
				end = described("raises", "panic", "panic")
			}
			ended <- end
		}()
		values := call(own)
		end = described("value", shortText(values), shapes(append(values, own...)))
	}()
	select {
	case end := <-ended:
		return end
	case <-time.After(callTime):
		hung[at] = true
		return described("raises", "Timeout", "Timeout")
	}
}

func described(kind, text, whole string) result {
	return result{kind, text, crc32.ChecksumIEEE([]byte(whole))}
}
