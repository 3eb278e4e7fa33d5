import * as z from 'zod';
import { startAcp } from '../../acp/bridge.js';
import type { AcpProfile, AcpSession } from '../../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent } from '../../bridge.js';
import { configDirectory } from '../config.js';
import { areStale, began, SNAPSHOT } from '../instructions.js';
import { withoutLeftovers } from '../leftovers.js';
import { isAllowed, mcpServers, NEXUS_TOOLS } from '../mcp-server.js';
import { readPast } from '../past.js';
import { settingsSources } from '../settings.js';
import { findTranscript } from '../transcripts.js';
import { headlessOptions, type HeadlessOptions } from './argv.js';
import { Cycles, RAW_MESSAGES } from './cycles.js';
import { Pending } from './pending.js';
import { grantIn, review } from './requests.js';
import { Spending } from './spending.js';
import { Updates } from './updates.js';

const opened = z.object({ modes: z.object({ currentModeId: z.string() }) });

/** Runs the user's own `claude` through its ACP adapter. */
export function startHeadless(given: BridgeContext): Promise<Bridge> {
  const context = withoutLeftovers(given);
  const startedAt = Date.now();
  const options = headlessOptions(context.argv);
  const { model, systemPrompt, appendedPrompt, allowedTools, plugins, sdk } = options;
  const instructions = [systemPrompt, appendedPrompt, context.primer].filter(Boolean).join('\n\n');
  const updates = new Updates();
  const pending = new Pending(context);
  const emit = (event: BridgeEvent): void => {
    pending.see(event);
    for (const each of updates.tidy(event)) context.emit(each);
  };
  const cycles = new Cycles(emit, context);
  const spending = new Spending(emit, context);
  const isStale = areStale(context, instructions, true);
  const profile: AcpProfile = {
    command: {
      program: context.adapter ?? '',
      args: [],
      // The adapter puts the model of the user's settings above its options, and this variable above both.
      env: {
        CLAUDE_CODE_EXECUTABLE: context.program,
        NEXUS_CLAUDE_STOP: pending.stopFile,
        ...(model && { ANTHROPIC_MODEL: model }),
      },
    },
    // A server that is passed the ACP way reaches Claude's argv with its whole environment.
    bringsMcp: true,
    sessionMeta: {
      systemPrompt: systemPrompt === undefined ? { append: instructions } : instructions,
      claudeCode: {
        emitRawSDKMessages: RAW_MESSAGES,
        options: {
          ...sdk,
          model,
          extraArgs: { ...(isStale && { [SNAPSHOT]: 'off' }), ...sdk.extraArgs },
          allowedTools: [NEXUS_TOOLS, ...allowedTools],
          plugins: [...plugins, context.asset('claude/stop-plugin')].map((path) => ({ type: 'local', path })),
          mcpServers: mcpServers(context),
          // Each costs a request, and nobody would see it.
          promptSuggestions: false,
        },
      },
    },
    past: ({ id }) => readPast(findTranscript(configDirectory(context), id), startedAt),
    async configure(session) {
      if (!session.resumed) emit(began(instructions));
      spending.open(session.id);
      const modeId = modeFor(session, options, context);
      if (modeId) await session.request('session/set_mode', { modeId });
    },
    notifications: {
      '_claude/sdkMessage'(params, session) {
        spending.follow(params, session.id);
        cycles.follow(params, session);
      },
    },
    onIdleUpdate: (_, session) => cycles.isOpen && session.beginTurn(),
    onCancel: () => void (cycles.isOpen = false),
    allows: ({ name }) => isAllowed(name, cycles.permissionMode, context),
    staysAwakeFor: ({ id }) => pending.reason(id),
    forms: true,
    grant: grantIn,
    review,
    translate: (update) => updates.translate(update),
    describeTool: (call, raw) => updates.describeTool(call, raw),
    judge: (end, reply) => updates.judge(end, reply),
  };
  return startAcp({ ...context, emit }, profile);
}

/** Left to itself the adapter starts in `auto`, where Claude decides alone and no approval reaches Nexus. */
function modeFor(session: AcpSession, { mode }: HeadlessOptions, context: BridgeContext): string | undefined {
  const set = settingsSources(context).map((source) => ({ ...source, mode: source.read().permissions?.defaultMode }));
  const chosen = mode ?? set.find(({ scope }) => scope === 'flag')?.mode;
  if (chosen) return chosen === 'manual' ? 'default' : chosen;
  if (opened.safeParse(session.opened).data?.modes.currentModeId !== 'auto') return undefined;
  return set.some((source) => source.mode === 'auto') ? undefined : 'default';
}
