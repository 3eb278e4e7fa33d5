import * as z from 'zod';
import type { JsonObject } from '../../../protocol/agent.js';
import { listOf } from '../../shared/lenient.js';
import type { HookOf } from '../payloads.js';

const rule = z.object({ toolName: z.string(), ruleContent: z.string().optional() });
/** What cannot be put in words is left out, and so is any mode that is wider than this one. */
const suggestion = z.discriminatedUnion('type', [
  z.object({ type: z.literal('addRules'), behavior: z.literal('allow'), rules: z.array(rule).min(1) }),
  z.object({ type: z.literal('addDirectories'), directories: z.array(z.string()).min(1) }),
  z.object({ type: z.literal('setMode'), mode: z.literal('acceptEdits') }),
]);

type Suggestion = z.infer<typeof suggestion>;

/** What Claude suggests for not being asked again, kept in its memory instead of a settings file. */
export function grantOf(hook: HookOf<'PermissionRequest'>): { covers: string; updates: JsonObject[] } | undefined {
  const suggested = listOf(suggestion).parse(hook.permission_suggestions);
  const changesMode = suggested.some(({ type }) => type === 'setMode');
  // Only the approval of a plan ends plan mode.
  if (suggested.length === 0 || (changesMode && hook.permission_mode === 'plan')) return undefined;
  return {
    covers: suggested.flatMap(inWords).join(', '),
    updates: suggested.map((update) => ({ ...update, destination: 'session' })),
  };
}

function inWords(update: Suggestion): string[] {
  if (update.type === 'setMode') return ['all edits and common file commands in its working directories'];
  if (update.type === 'addDirectories') return update.directories.map((path) => `access to ${path}`);
  return update.rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));
}
