// Converts an MCP tool's answer to a tool result.
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import type { Image } from '../../core/model/model.ts';
import type { ToolResult } from '../../core/tools/tool.ts';
import { decodeText } from '../../core/util/encoding.ts';
import { redact } from '../../core/util/secrets.ts';
import { canonicalJson, clipMiddle, parseJson } from '../../core/util/text.ts';
import { imageForModel } from '../documents/index.ts';

const MAX_IMAGES = 4;

function isSameData(text: string, value: unknown): boolean {
  if (typeof value === 'object' && value && Object.keys(value).length === 1 && Object.values(value)[0] === text)
    return true;
  return canonicalJson(parseJson(text)) === canonicalJson(value);
}

export async function toToolResult(answer: CallToolResult, limit: number, signal: AbortSignal): Promise<ToolResult> {
  const images: Image[] = [];
  let tried = 0;

  async function binary(base64: string, type = 'unknown type'): Promise<string> {
    const bytes = Buffer.from(base64, 'base64');
    if (/^text\/|[/+](json|xml)\b/.test(type)) return decodeText(bytes);
    const unseen = `[Not shown: ${type}, ${bytes.length} bytes]`;
    if (!type.startsWith('image/') || ++tried > MAX_IMAGES) return unseen;
    // The call has happened, so a broken image must not make it look failed.
    return imageForModel(bytes, signal).then(
      (image) => `[Image ${images.push(image)}]`,
      () => unseen,
    );
  }

  async function textOf(block: ContentBlock): Promise<string> {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[Link: ${block.name}, ${block.uri}] ${block.description ?? ''}`.trim();
    if (block.type !== 'resource') return binary(block.data, block.mimeType);
    const { resource } = block;
    return `[${resource.uri}]\n${'text' in resource ? resource.text : await binary(resource.blob, resource.mimeType)}`;
  }

  const parts = answer.isError ? ['The tool reported an error:'] : [];
  for (const block of answer.content ?? []) parts.push(await textOf(block));
  const { structuredContent: data } = answer;
  if (data !== undefined && !parts.some((text) => isSameData(text, data))) parts.push(JSON.stringify(data));
  // Redacts before clipping, since half a secret would not be recognised. 100 characters are left for the cut marker.
  const text = redact(parts.join('\n'));
  const bounded = text.length > limit ? clipMiddle(text, Math.max(limit - 100, 100)) : text;
  return {
    text: bounded,
    untrusted: true,
    ...(answer.isError && { failed: true }),
    ...(images.length ? { images } : {}),
  };
}
