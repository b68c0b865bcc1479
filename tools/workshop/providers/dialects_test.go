//go:build providers && linux

package providers

// responsesEvents speaks OpenAI's Responses API.
func responsesEvents(r reply) []object {
	item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant",
		"content": []object{{"type": "output_text", "text": r.text}}}
	if r.tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + r.id, "name": r.tool, "arguments": encode(r.args)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + r.id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + r.id, "usage": usage}},
	}
}

// chatEvents speaks OpenAI's Chat Completions API.
func chatEvents(r reply) []object {
	delta, reason := object{"role": "assistant", "content": r.text}, "stop"
	if r.tool != "" {
		function := object{"name": r.tool, "arguments": encode(r.args)}
		delta = object{"role": "assistant",
			"tool_calls": []object{{"index": 0, "id": "call_" + r.id, "type": "function", "function": function}}}
		reason = "tool_calls"
	}
	chunk := func(delta object, reason any) object {
		return object{"id": "chat_1", "object": "chat.completion.chunk", "model": "mock",
			"choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}}
	}
	return []object{chunk(delta, nil), chunk(object{}, reason)}
}

// messagesEvents speaks Anthropic's Messages API.
func messagesEvents(r reply) []object {
	block, reason := object{"type": "text", "text": ""}, "end_turn"
	delta := object{"type": "text_delta", "text": r.text}
	if r.tool != "" {
		block, reason = object{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": object{}}, "tool_use"
		delta = object{"type": "input_json_delta", "partial_json": encode(r.args)}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + r.id, "type": "message",
			"role": "assistant", "model": "mock", "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		{"type": "message_stop"},
	}
}

// geminiEvents speaks the Gemini API.
func geminiEvents(r reply) []object {
	part := object{"text": r.text}
	if r.tool != "" {
		part = object{"functionCall": object{"name": r.tool, "args": r.args}}
	}
	content := object{"role": "model", "parts": []object{part}}
	return []object{{"candidates": []object{{"content": content, "finishReason": "STOP"}}}}
}
