// What a host and the speaker for a TUI say to each other, one JSON object to a line. docs/tui-protocol.md explains it.
import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import { asked, type Answer } from '../../protocol/request.js';
import { planEntry, prose, toolCall, turnOutcome, usage } from '../../protocol/row.js';
import type { Environment } from '../../system/programs.js';

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<Shape & { type: z.ZodLiteral<Type> }> => z.object({ ...shape, type: z.literal(type) });

const call = toolCall.extend({
  tool: toolCall.shape.tool.default('other'),
  title: z.string().optional(),
  input: jsonObject.default({}),
});

/** The events that can also be of an earlier turn. */
const told = [
  event('input', { text: z.string(), own: z.boolean().optional(), at: z.iso.datetime({ offset: true }).optional() }),
  event('prose', { of: prose.default('text'), text: z.string() }),
  event('plan', { entries: z.array(planEntry) }),
  event('tool_end', { call, failed: z.boolean().default(false), output: z.string().default('') }),
] as const;

export const tuiEvent = z.discriminatedUnion('type', [
  ...told,
  event('ready', {}),
  event('conversation', { id: z.string().min(1).nullable(), resumed: z.boolean().optional() }),
  event('history', { events: z.array(z.discriminatedUnion('type', told)) }),
  event('model', { name: z.string() }),
  event('state', { state: jsonObject }),
  event('turn_start', {}),
  event('returned', {}),
  event('chunk', { of: prose.default('text'), text: z.string() }),
  event('chunk_end', {}),
  event('tool_start', { call }),
  event('command', { name: z.string() }),
  event('notice', { text: z.string() }),
  event('usage', { usage }),
  event('turn_end', {
    outcome: turnOutcome.default('completed'),
    error: z.string().optional(),
    limit: z.object({ resetsAt: z.iso.datetime({ offset: true }).nullable().default(null) }).optional(),
    login: z.boolean().optional(),
  }),
  event('subagents', { running: z.int().min(0) }),
  event('jobs', { running: z.int().min(0) }),
  event('approval', { key: z.string(), asked }),
  event('approval_closed', { key: z.string() }),
  event('dialog', { detail: z.string().nullable() }),
  event('blocked', { by: z.string(), cause: z.string().nullable() }),
  event('press_escape', {}),
]);

/** As a speaker writes it. */
export type SaidEvent = z.input<typeof tuiEvent>;
export type TuiEvent = z.output<typeof tuiEvent>;

export type TuiCommand =
  | {
      type: 'hello';
      protocol: 1;
      primer: string;
      mcp: { command: string; args: string[]; env: Environment };
      state: JsonObject;
      /** A prompt that an earlier speaker was given and never reported. Answer with `input` or `returned`. */
      unconfirmed?: string;
    }
  | { type: 'prompt'; text: string; steer: boolean }
  /** With `forMail`, subagents and background jobs are to go on. */
  | { type: 'interrupt'; forMail?: boolean }
  | ({ type: 'answer'; key: string } & Answer)
  | { type: 'history' };
