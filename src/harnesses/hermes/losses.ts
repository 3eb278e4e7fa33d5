import * as z from 'zod';
import type { AgentMode } from '../../protocol/agent.js';
import type { BridgeEvent } from '../bridge.js';

const NO_CAUSE = 'a usage limit or a refused login does not hold mail';
const STORED_NAME = 'a resumed conversation keeps the name that it began with';
const NO_WAIT = 'a dm that waits is cut after five minutes';
const NO_RESULT = 'the result of a subagent may never reach the agent';
const NO_MANUAL = 'a model, not you, approves commands unless approvals.mode in config.yaml is "manual"';
const NO_PATIENCE = 'Hermes denies an approval that nobody answers within a minute or so';

const WITHOUT_REPORTS: Record<AgentMode, string> = {
  headed: `it has no nexus tools; tokens and the prompts that it gives itself are not recorded; --wait does not wait for subagents; ${NO_CAUSE}; ${STORED_NAME}`,
  headless: `a failed turn looks like an answer; ${NO_CAUSE}; tools show less, and subagents' tokens are not counted; ${NO_WAIT}; ${STORED_NAME}`,
};

/** What goes with each feature that runtime/ can do without. */
const WITHOUT = new Map([
  ['plugin', 'mail counts as read once its turn has begun, and a usage limit or a refused login may not hold mail'],
  ['reset_time', 'it does not learn when a usage limit resets'],
  ['tool_timeout', NO_WAIT],
  ['model', 'it sets the model through ACP, where Hermes may pick another provider for it'],
  ['approval_mode', NO_MANUAL],
  ['approval_wait', NO_PATIENCE],
  ['jobs', 'it does not count the commands that run in the background'],
  ['subagents', NO_RESULT],
  ['sessions', 'a resumed conversation may keep its model and its directory'],
]);

const NO_TOOLS = 'The agent has no nexus tools, so it can answer mail but not write first.';

const loss = z.object({ feature: z.string(), why: z.string().catch('') });

/** Tells once of each thing that Nexus has to do without in this Hermes. */
export class Losses {
  readonly #told = new Set<string>();

  constructor(private readonly mode: AgentMode) {}

  has(feature: string): boolean {
    return this.#told.has(feature);
  }

  translate(payload: unknown): BridgeEvent[] {
    const { data } = loss.safeParse(payload);
    if (!data || this.has(data.feature)) return [];
    this.#told.add(data.feature);
    return [{ type: 'notice', text: this.#explain(data) }];
  }

  #explain({ feature, why }: z.infer<typeof loss>): string {
    const cause = why && ` (${why})`;
    switch (feature) {
      case 'plain':
        return `Nexus runs plain "hermes acp"${cause}, so ${[WITHOUT_REPORTS.headless, NO_RESULT, NO_MANUAL, NO_PATIENCE].join('; ')}.`;
      case 'server':
        return `${NO_TOOLS} Hermes did not start them${cause}. Check that it has its [mcp] extra, then restart the agent.`;
      case 'toolset':
        return `${NO_TOOLS} Hermes keeps them from its model. Check agent.disabled_toolsets in its config.yaml.`;
      case 'name':
        return 'Hermes may use the server that mcp_servers.nexus in its config.yaml names, which cannot write as this agent. Rename that entry.';
      case 'safe_mode':
        return `Hermes is in safe mode, so Nexus adds no plugin or MCP server of its own: ${this.mode === 'headed' ? 'the agent has no nexus tools, and ' : ''}${NO_CAUSE}.`;
      default: {
        const lost = feature === 'reports' ? WITHOUT_REPORTS[this.mode] : WITHOUT.get(feature);
        return `Nexus cannot reach a part of this Hermes${cause}, so ${lost ?? 'it goes without'}.`;
      }
    }
  }
}
