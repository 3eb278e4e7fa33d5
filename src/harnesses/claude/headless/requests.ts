import type { ToolCall } from '../../../protocol/row.js';
import type { Grant, OpenRequest, PermissionOption, RequestSource } from '../../acp/profile.js';
import { askedFor } from '../requests.js';

const FILE_TOOLS = ['read', 'edit', 'search'];
const FOR_THE_SESSION = /^Yes, (?:and )?(?:allow )?(.*?) ?(?:during|for) this session$/;

/** For any other tool the adapter may store a rule, and the option's name, which quotes the model, does not tell. */
export function grantIn(options: PermissionOption[], { tool }: ToolCall): Grant | undefined {
  const option = options.find(({ kind }) => kind === 'allow_always');
  const covers = FOR_THE_SESSION.exec(option?.name ?? '')?.[1];
  if (!option || covers === undefined || !FILE_TOOLS.includes(tool)) return undefined;
  return { option, covers: tool === 'edit' ? `${covers}, and common file commands` : covers || 'reading such files' };
}

/** A call reads as it does in a headed agent. */
export function review(plain: OpenRequest, { method, call }: RequestSource): OpenRequest {
  if (method !== 'session/request_permission' || !call) return plain;
  return { ...plain, asked: { ...askedFor(call), always: plain.asked.always } };
}
