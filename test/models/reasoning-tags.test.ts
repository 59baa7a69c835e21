import assert from 'node:assert/strict';
import { test } from 'node:test';
import { textOf } from '../../src/core/model/model.ts';
import { draftOf } from '../../src/models/anthropic/request.ts';
import { AnswerReader } from '../../src/models/openai/answer.ts';
import { withoutReasoning } from '../../src/models/openai/reasoning-tags.ts';

const ANSWER = '你好, Ann: 1 < 2.';
const TAGGED = [
  ...['think', 'thinking', 'thought', 'THINK', 'reasoning', 'mm:think'].map((tag) => `<${tag}>§ x</${tag}>\n${ANSWER}`),
  `\n<think mode="long">§ about \`</think>\` §</think>${ANSWER}`,
  `<think>§</thinking>${ANSWER}`,
  `<think>§</think><thought>§</thought>${ANSWER}`,
  `你好, Ann<thought>§</thought>: 1 < 2.`,
  `${ANSWER}<think>§ and it was cut off`,
  `◁think▷§◁/think▷${ANSWER}`,
];
const OPENED_IN_PROMPT = `§ Let me see.\n</think>\n\n${ANSWER}`;

/** The drafts of both formats for a text that arrives in these chunks, and the final text. */
function stream(model: string, chunks: string[]) {
  const reader = new AnswerReader({ model, system: '', tools: [], messages: [], maxTokens: 99, cache: false });
  const drafts = chunks.flatMap((content, index) => {
    reader.add({ choices: [{ delta: { content } }] });
    const text = chunks.slice(0, index + 1).join('');
    return [reader.draft(), draftOf({ content: [{ type: 'text', text }] } as any, model)];
  });
  return { drafts, text: textOf(reader.answer(true).message) };
}

test('no draft and no answer holds reasoning or part of a tag, wherever the chunks are cut', () => {
  const samples = { 'gemma-4': TAGGED, 'qwen3:8b': [...TAGGED, OPENED_IN_PROMPT], 'minimax-m3': [OPENED_IN_PROMPT] };
  for (const [model, contents] of Object.entries(samples)) {
    for (const content of contents) {
      const { drafts, text } = stream(model, [...content]);
      assert.equal(text, ANSWER, content);
      for (const draft of drafts) assert.ok(ANSWER.startsWith(draft), `${model} showed "${draft}" of ${content}`);
    }
  }
  assert.deepEqual(stream('gemma-4', ['Hello', ' Ann']).drafts, ['Hello', 'Hello', 'Hello Ann', 'Hello Ann']);
  assert.equal(stream('qwen3:8b', ['§</think>Hello']).drafts[0], 'Hello');
});

test('an answer that talks about the tags keeps them', () => {
  for (const text of [
    'Wrap it in `<think>` and `</think>`.',
    'The <think> tag opens it, and the </think> tag ends it.',
    'Like this:\n```xml\n<thinking>plan</thinking>\n```\nDone.',
    '模型会输出“<think>”标签。',
  ])
    assert.equal(withoutReasoning(text).text, text);
});
