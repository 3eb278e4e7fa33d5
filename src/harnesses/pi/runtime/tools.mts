// The extension that gives pi the Nexus tools in both modes, and its TUI the primer.
import { readFileSync } from 'node:fs';
import type { Pi } from '../api.js';
import { endingOf } from '../translate.js';

type Config = { mcpServers: { nexus: { env: Record<string, string> } } };

export default function equip(pi: Pi): void {
  const { NEXUS_PI_MCP: file, NEXUS_PI_PRIMER: primer } = process.env;
  if (!file) return;
  const { nexus } = (JSON.parse(readFileSync(file, 'utf8')) as Config).mcpServers;
  // pi would expand "$NAME" in a value, and run one that starts with "!".
  const env = Object.entries(nexus.env).map(([name, value]) => [name, value.replace(/\$|^!/g, '$$$&')] as const);
  pi.registerMcpServer('nexus', { ...nexus, env: Object.fromEntries(env) });
  if (primer)
    pi.on('before_agent_start', ({ systemPromptOptions }) => void (systemPromptOptions.sections.nexus = primer));

  // pi-acp says nothing of a failed turn, but passes a notification on as text.
  let error: string | undefined;
  pi.on('message_end', ({ message }) => void (message.role === 'assistant' && ({ error } = endingOf(message))));
  pi.on('agent_settled', ({ aborted }, { mode, ui }) => {
    if (mode === 'rpc' && error && !aborted) ui.notify(`The turn failed: ${error}`, 'error');
  });
}
