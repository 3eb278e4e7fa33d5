import { bodyTooLarge } from '../protocol/body.js';
import { NexusError } from '../protocol/errors.js';
import { LIMITS } from '../protocol/limits.js';
import { decodeUtf8 } from '../system/decode.js';

/** Room for a BOM and a last line end, which are no part of the body. */
const SLACK_BYTES = 5;

/** The text of a message: what was typed, then what was piped in. */
export async function readBody(
  { message, stdin }: { message?: string; stdin?: boolean },
  text?: string,
  what = 'message',
): Promise<string> {
  const typed = message ?? text;
  if (message !== undefined && text !== undefined)
    throw new NexusError('bad_usage', `Give the ${what} only once: as an argument, or with -m.`);
  if (stdin) {
    const piped = await readStandardInput();
    if (typed?.trim() && !piped.trim()) process.stderr.write('Standard input was empty, so the text goes alone.\n');
    return [typed, piped].filter((part) => part?.trim()).join('\n\n');
  }
  if (typed !== undefined) return typed;
  throw new NexusError(
    'bad_usage',
    `Give the ${what}${what === 'message' ? ' to send' : ''}: as an argument, with -m, or with --stdin.`,
  );
}

async function readStandardInput(): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write('Type the message, and end it with Ctrl-D on a line of its own.\n');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.bodyBytes + SLACK_BYTES) throw bodyTooLarge();
  }
  const text = decodeUtf8(Buffer.concat(chunks));
  if (text === undefined)
    throw new NexusError('bad_usage', 'Standard input is not UTF-8 text. Convert it first, for example with iconv.');
  // Blank lines at the end are how files are saved, not part of the message.
  const lastLineEnd = text.indexOf('\n', text.trimEnd().length);
  return lastLineEnd === -1 ? text : text.slice(0, lastLineEnd);
}
