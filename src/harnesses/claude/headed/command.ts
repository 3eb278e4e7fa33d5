import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NexusError } from '../../../protocol/errors.js';
import type { BridgeContext, Command } from '../../bridge.js';
import { hasPrompt, splitClaudeArgv } from '../argv.js';
import { configDirectory } from '../config.js';
import { areStale, began, instructionsIn, SNAPSHOT } from '../instructions.js';
import { mcpServers, NEXUS_TOOLS } from '../mcp-server.js';
import { canResume } from '../transcripts.js';

const FORK = '--fork-session';

/** The user's command with our plugin and MCP server. Our flags go first and use "=", so they swallow no word. */
export async function tuiCommand(context: BridgeContext, spool: string, relaySocket: string): Promise<Command> {
  const opening = await openingArgs(context);
  const args = [
    `--plugin-dir=${context.asset('claude/plugin')}`,
    `--mcp-config=${writeMcpConfig(context, relaySocket)}`,
    `--allowedTools=${NEXUS_TOOLS}`,
    // Its own place for it, XDG_RUNTIME_DIR, is emptied when the user logs out.
    `--messaging-socket-path=${context.socketPath('inbox.sock')}`,
    ...opening,
    ...snapshotArgs(context),
    ...context.argv,
    ...promptArgs(context.argv, context.initialPrompt ?? commandToKeepBranch(context, opening)),
  ];
  // The agent view moves the conversation to another process, which has neither our hooks nor this inbox.
  return { program: context.program, args, env: { NEXUS_CLAUDE_SPOOL: spool, CLAUDE_CODE_DISABLE_AGENT_VIEW: '1' } };
}

function writeMcpConfig(context: BridgeContext, relaySocket: string): string {
  const relay = { NEXUS_RELAY: context.asset('claude/relay.cjs'), NEXUS_CLAUDE_RELAY: relaySocket };
  const path = join(context.scratch, 'mcp.json');
  writeFileSync(path, JSON.stringify({ mcpServers: mcpServers(context, relay) }), { mode: 0o600 });
  return path;
}

async function openingArgs(context: BridgeContext): Promise<string[]> {
  const { revival, forkOf } = context;
  const config = configDirectory(context);
  const resumeId = revival ? context.resumeId : null;
  if (resumeId && (await canResume(config, resumeId))) return [`--resume=${resumeId}`];
  if (forkOf && (await canResume(config, forkOf))) return [`--resume=${forkOf}`, FORK];
  if (forkOf) throw new NexusError('launch_failed', `Claude Code has no conversation ${forkOf} in ${config} to fork.`);
  if (resumeId) context.emit({ type: 'resume_failed' });
  return [];
}

/** A parent may have been headless, with its own primer in its system prompt, so a branch never takes that over. */
function snapshotArgs(context: BridgeContext): string[] {
  const instructions = instructionsIn(context.argv);
  if (context.forkOf) context.emit(began(`a branch of ${context.forkOf}`));
  return context.forkOf || areStale(context, instructions, instructions !== '') ? [`--${SNAPSHOT}=off`] : [];
}

/** The TUI writes a branch down only at its first input. This is one that asks no model. */
function commandToKeepBranch(context: BridgeContext, opening: string[]): string | null {
  const { argv } = context;
  const flags = splitClaudeArgv([...opening, ...argv]).map(({ flag }) => flag);
  const isNeeded = flags.includes(FORK) && !flags.includes('--disable-slash-commands') && !hasPrompt(argv);
  return isNeeded ? renaming(context) : null;
}

export function renaming({ name, sessionId }: BridgeContext): string {
  return `/rename ${name ?? sessionId}`;
}

function promptArgs(argv: string[], initialPrompt: string | null): string[] {
  if (initialPrompt === null) return [];
  if (hasPrompt(argv)) {
    throw new NexusError('bad_usage', 'Claude Code takes one prompt. Drop --initial-prompt or the one in its argv.');
  }
  // Even after "--", a lone word such as "update" would run the subcommand of that name.
  const prompt = /^[a-z-]+$/.test(initialPrompt) ? `${initialPrompt} ` : initialPrompt;
  return argv.includes('--') ? [prompt] : ['--', prompt];
}
