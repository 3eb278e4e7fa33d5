// What a person is shown of a call that Claude asks about, in either mode.
import * as z from 'zod';
import type { Asked } from '../../protocol/request.js';
import type { ToolCall } from '../../protocol/row.js';
import { fileDiff, permissionFor, PLAN_TITLE } from '../shared/requests.js';
import { diffOfEdit } from './edits.js';

const NO_PLAN_TITLE = 'Leave plan mode? No plan has been written.';
const UNSANDBOXED = 'It would run outside the sandbox.';

const prose = z.string().catch('');

export function askedFor(call: ToolCall): Asked {
  const { name, title, input } = call;
  if (name === 'ExitPlanMode') {
    const plan = prose.parse(input.plan);
    return plan ? { kind: 'plan', title: PLAN_TITLE, text: plan } : { kind: 'plan', title: NO_PLAN_TITLE };
  }
  const hunks = diffOfEdit(call);
  // The record's diff is of the arguments alone, and would hide what a file loses.
  const plain = permissionFor({ ...call, diff: undefined });
  if (hunks) return { kind: 'permission', title: plain.title, diff: fileDiff(title, hunks) };
  if (plain.command === undefined) return plain;
  const notes = [prose.parse(input.description), input.dangerouslyDisableSandbox === true && UNSANDBOXED];
  return { ...plain, text: notes.filter(Boolean).join('\n') || undefined };
}
