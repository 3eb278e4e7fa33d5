// What an agent's JSON-RPC errors say.
import { jsonObject } from '../../protocol/agent.js';
import { messageOf } from '../../protocol/errors.js';
import { clip } from '../../text/strings.js';
import { RemoteError } from '../../transport/rpc.js';

export const CODES = { methodNotFound: -32601, internal: -32603, notFound: -32002 } as const;
/** ACP's own, and the provider's HTTP status, which some agents pass on as the code. */
const LOGIN_CODES = [-32000, 401];

const CAUSE_LENGTH = 2000;
const CAUSE_KEYS = ['details', 'detail', 'message', 'error', 'errors', 'reason', 'cause', 'description', 'msg'];
const SAYS_NOTHING = /^((internal|server|unknown)( server)? error|invalid (params|request)|resource not found)?\.?$/i;

/** The ACP SDKs answer "Internal error", and put the cause in the data, in any shape. */
export function causeOf(error: unknown): string {
  if (!(error instanceof RemoteError)) return messageOf(error);
  const message = wordsIn(error.message).join(': ');
  const more = wordsIn(error.data).filter((words) => !message.includes(words));
  if (!SAYS_NOTHING.test(message)) return clip([message, ...more].join(': '), CAUSE_LENGTH);
  const data = JSON.stringify(error.data ?? {});
  const plain = [message || `Error ${error.code}`, ...(['{}', '[]', '""'].includes(data) ? [] : [data])];
  return clip((more.length > 0 ? more : plain).join(': '), CAUSE_LENGTH);
}

export function needsLogin(error: unknown): error is RemoteError {
  return error instanceof RemoteError && LOGIN_CODES.includes(error.code);
}

function wordsIn(value: unknown, depth = 0): string[] {
  if (depth > 6) return [];
  const within = (parts: unknown[]): string[] => [...new Set(parts.flatMap((part) => wordsIn(part, depth + 1)))];
  if (Array.isArray(value)) return within(value);
  if (typeof value === 'string') {
    // A provider's whole response may stand as the text.
    const inner = within([objectIn(value)]);
    return inner.length > 0 ? inner : [value.trim()].filter(Boolean);
  }
  const { data: fields } = jsonObject.safeParse(value);
  return fields ? within(CAUSE_KEYS.map((key) => fields[key])) : [];
}

function objectIn(text: string): unknown {
  try {
    return text.startsWith('{') ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
