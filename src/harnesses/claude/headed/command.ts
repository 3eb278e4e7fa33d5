import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NexusError } from '../../../protocol/errors.js';
import type { BridgeContext, Command } from '../../bridge.js';
import { hasPrompt } from '../argv.js';
import { configDirectory } from '../config.js';
import { mcpServers, NEXUS_TOOLS } from '../mcp-server.js';
import { canResume } from '../transcripts.js';

/** The user's command with our plugin and MCP server. Our flags go first and use "=", so they swallow no word. */
export async function tuiCommand(context: BridgeContext, spool: string, relaySocket: string): Promise<Command> {
  const args = [
    `--plugin-dir=${context.asset('claude/plugin')}`,
    `--mcp-config=${writeMcpConfig(context, relaySocket)}`,
    `--allowedTools=${NEXUS_TOOLS}`,
    // Its own place for it, XDG_RUNTIME_DIR, is emptied when the user logs out.
    `--messaging-socket-path=${context.socketPath('inbox.sock')}`,
    ...(await resumeArgs(context)),
    ...context.argv,
    ...promptArgs(context),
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

async function resumeArgs(context: BridgeContext): Promise<string[]> {
  if (!context.revival || !context.resumeId) return [];
  if (await canResume(configDirectory(context), context.resumeId)) return [`--resume=${context.resumeId}`];
  context.emit({ type: 'resume_failed' });
  return [];
}

function promptArgs({ argv, initialPrompt }: BridgeContext): string[] {
  if (initialPrompt === null) return [];
  if (hasPrompt(argv)) {
    throw new NexusError('bad_usage', 'Claude Code takes one prompt. Drop --initial-prompt or the one in its argv.');
  }
  // Even after "--", a lone word such as "update" would run the subcommand of that name.
  const prompt = /^[a-z-]+$/.test(initialPrompt) ? `${initialPrompt} ` : initialPrompt;
  return argv.includes('--') ? [prompt] : ['--', prompt];
}
