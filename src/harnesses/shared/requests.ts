import type { Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';

export const PLAN_TITLE = 'Carry out this plan?';

/** What a person has to see of a call before they allow it. */
export function permissionFor({ tool, title, input, diff }: ToolCall): Asked {
  const asked = { kind: 'permission', title: tool === 'other' ? title : `${tool}: ${title}` } as const;
  if (tool === 'shell' && typeof input.command === 'string') return { ...asked, command: input.command };
  if (diff) return { ...asked, diff: fileDiff(typeof input.path === 'string' ? input.path : title, diff) };
  return Object.keys(input).length > 0 ? { ...asked, text: JSON.stringify(input, null, 2) } : asked;
}

export function fileDiff(path: string, hunks: string): string {
  return `--- ${path}\n${hunks}`;
}
