import { join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../../system/json.js';
import { startAcp } from '../../acp/bridge.js';
import type { AcpProfile, AcpSession } from '../../acp/profile.js';
import type { Bridge, BridgeContext, BridgeEvent } from '../../bridge.js';
import { configDirectory, readJsonFile } from '../config.js';
import { mcpServers, NEXUS_TOOLS } from '../mcp-server.js';
import { headlessOptions, type HeadlessOptions } from './argv.js';
import { Updates } from './updates.js';

const opened = z.object({ modes: z.object({ currentModeId: z.string() }) });
const settings = z.object({ permissions: z.object({ defaultMode: z.string() }) });

/** Runs the user's own `claude` through its ACP adapter. */
export function startHeadless(context: BridgeContext): Promise<Bridge> {
  const options = headlessOptions(context.argv);
  const { model, systemPrompt, appendedPrompt, allowedTools, sdk } = options;
  const instructions = [systemPrompt, appendedPrompt, context.primer].filter(Boolean).join('\n\n');
  const updates = new Updates();
  const emit = (event: BridgeEvent): void => updates.tidy(event).forEach((each) => context.emit(each));
  const profile: AcpProfile = {
    command: {
      program: context.adapter ?? '',
      args: [],
      // The adapter puts the model of the user's settings above its options, and this variable above both.
      env: { CLAUDE_CODE_EXECUTABLE: context.program, ...(model && { ANTHROPIC_MODEL: model }) },
    },
    // A server that is passed the ACP way reaches Claude's argv with its whole environment.
    bringsMcp: true,
    sessionMeta: {
      systemPrompt: systemPrompt === undefined ? { append: instructions } : instructions,
      claudeCode: {
        options: {
          ...sdk,
          model,
          allowedTools: [NEXUS_TOOLS, ...allowedTools],
          mcpServers: mcpServers(context),
          // Each costs a request, and nobody would see it.
          promptSuggestions: false,
        },
      },
    },
    async configure(session) {
      const modeId = modeFor(session, options, context);
      if (modeId) await session.request('session/set_mode', { modeId });
    },
    translate: (update) => updates.translate(update),
    describeTool: (call, raw) => updates.describeTool(call, raw),
    judge: (end, reply) => updates.judge(end, reply),
  };
  return startAcp({ ...context, emit }, profile);
}

/** Left to itself the adapter starts in `auto`, where Claude decides alone and no approval reaches Nexus. */
function modeFor(session: AcpSession, { mode, sdk }: HeadlessOptions, context: BridgeContext): string | undefined {
  const modeIn = (value: unknown): string | undefined => settings.safeParse(value).data?.permissions.defaultMode;
  const flag = sdk.extraArgs.settings;
  const chosen = mode ?? (flag ? modeIn(parseJson(flag) ?? readJsonFile(resolve(context.cwd, flag))) : undefined);
  if (chosen) return chosen === 'manual' ? 'default' : chosen;
  if (opened.safeParse(session.opened).data?.modes.currentModeId !== 'auto') return undefined;
  const files = [
    join(configDirectory(context), 'settings.json'),
    join(context.cwd, '.claude/settings.json'),
    join(context.cwd, '.claude/settings.local.json'),
  ];
  return files.some((file) => modeIn(readJsonFile(file)) === 'auto') ? undefined : 'default';
}
