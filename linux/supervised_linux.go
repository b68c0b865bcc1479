package linux

// This file is the supervisor's side of a boundary, and what it exchanges with the front.

import (
	"errors"
	"strconv"

	"github.com/contain/contain/core"
	"github.com/contain/contain/linux/internal/layer"
	"github.com/contain/contain/linux/internal/wire"
	"golang.org/x/sys/unix"
)

// describeBoundary returns what Enter reads. One of layerPlan and noLayer is set.
func describeBoundary(p core.Policy, watch bool, layerPlan, noLayer string) []string {
	request := wire.NewRequest(p, "", []string{"unused"})
	return append([]string{strconv.FormatBool(watch), layerPlan, noLayer}, request.Args()...)
}

// An answer is what the boundary enforces and then perhaps why it was refused, both
// as news. Or it is this word, and why the layer could not be built.
const layerFailed = "no layer"

func layerFailure(answer []string) error {
	if len(answer) == 2 && answer[0] == layerFailed {
		return errors.New(answer[1])
	}
	return nil
}

func decodeAnswer(answer []string) (support core.Support, refusal error) {
	for _, encoded := range answer {
		news, err := wire.DecodeNews(encoded)
		if err != nil {
			return support, err
		}
		if refusal = news.Err; news.Started != nil {
			support = news.Started.Support
		}
	}
	return support, refusal
}

// A supervisedBoundary is for a command that inherits this process's directory and descriptors.
type supervisedBoundary struct{ boundary }

// Enter is as in package supervisor.
func (b *supervisedBoundary) Enter(description []string, report func([]string)) (answer []string, ok bool) {
	watch, layerPlan, noLayer, args := description[0] == "true", description[1], description[2], description[3:]
	s := setting{outputs: []int{unix.Stdout, unix.Stderr}, noLayer: errors.New(noLayer)}
	if watch {
		s.onRefusal = func(r core.Refusal) { report([]string{wire.News{Refusal: &r}.Encode()}) }
	}
	b.guard.AdoptsOrphans = true
	p, err := parsePolicy(args)
	if err == nil && layerPlan != "" {
		if s.layer, err = layer.Build(layerPlan); err != nil {
			return []string{layerFailed, err.Error()}, false
		}
	}
	if err == nil {
		err = b.prepare(p, s)
	}
	if err == nil && b.Layer != nil {
		err = b.Layer.ReplaceInherited()
	}
	if err == nil {
		err = b.enter()
	}
	answer = []string{wire.News{Started: &wire.Started{Support: b.support(err == nil)}}.Encode()}
	if err != nil {
		answer = append(answer, wire.News{Err: err}.Encode())
	}
	return answer, err == nil
}

func parsePolicy(args []string) (core.Policy, error) {
	request, err := wire.Parse(args)
	if err != nil {
		return core.Policy{}, err
	}
	return request.Policy()
}

// Finish is as in package supervisor.
func (b *supervisedBoundary) Finish() error {
	if b.Layer == nil {
		return nil
	}
	return errors.Join(b.Layer.SyncInherited(), b.Layer.KeepSharedMemory())
}
