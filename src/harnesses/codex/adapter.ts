import * as z from 'zod';
import { jsonObject, type JsonObject } from '../../protocol/agent.js';
import type { ToolCall } from '../../protocol/row.js';
import type { PromptReply } from '../acp/profile.js';
import type { BridgeEvent, TurnEnd } from '../bridge.js';
import { toolCall } from '../shared/tools.js';
import { mcpOutcome, mcpOutput } from './items.js';

/** Without the first, a 429 or an overload looks like success. Without the second, commands have no output. */
export const CLIENT_META = {
  jetbrains: { air: { version: 1, capabilities: ['sessionFailure'] } },
  terminal_output_delta: true,
};

const sessionFailure = z.object({
  severity: z.literal('error'),
  category: z.string(),
  title: z.string(),
  actions: z.array(z.string()).catch([]),
});
const failedReply = z.object({ _meta: z.object({ jetbrains: z.object({ air: z.object({ sessionFailure }) }) }) });
const outputDelta = z.object({ terminal_output_delta: z.object({ data: z.string() }) });
const mcpInput = z.object({ server: z.string(), tool: z.string(), arguments: jsonObject.catch({}) });

export function judge(end: TurnEnd, { result }: PromptReply): TurnEnd {
  const failure = failedReply.safeParse(result).data?._meta.jetbrains.air.sessionFailure;
  if (!failure) return end;
  // A full context window is a "limit" too, but waiting does not lift it.
  const limited = failure.category === 'limit' && !failure.actions.includes('new_session');
  return { ...end, outcome: 'failed', error: failure.title, limit: limited ? { resetsAt: null } : undefined };
}

export function describeTool(call: ToolCall, raw: JsonObject): ToolCall {
  const { data } = mcpInput.safeParse(raw.rawInput);
  if (!data) return call;
  return toolCall({ id: call.id, tool: 'mcp', name: `${data.server}.${data.tool}`, input: data.arguments });
}

/** Gathers what commands and MCP tools return, which the adapter sends outside the content of their calls. */
export class ToolOutputs {
  readonly #outputs = new Map<string, string>();

  see(update: JsonObject): undefined {
    const id = String(update.toolCallId);
    const printed = outputDelta.safeParse(update._meta).data?.terminal_output_delta.data;
    if (printed) this.#outputs.set(id, (this.#outputs.get(id) ?? '') + printed);
    const returned = mcpOutput(mcpOutcome.catch({}).parse(update.rawOutput));
    if (returned) this.#outputs.set(id, returned);
  }

  fillIn(event: BridgeEvent): BridgeEvent {
    if (event.type === 'turn_end') this.#outputs.clear();
    return event.type === 'tool_end' ? { ...event, output: this.#outputs.get(event.call.id) ?? event.output } : event;
  }
}
