// What a manifest's ACP agent shows of itself before its first turn.
import { join } from 'node:path';
import type { OfferedOption } from '../../harnesses/acp/options.js';
import { probeAcp, type Probed } from '../../harnesses/acp/probe.js';
import { profileFor } from '../../harnesses/manifests/headless.js';
import { adviseOnTools } from '../../harnesses/manifests/tools-notice.js';
import { mcpCommand } from '../../host/context.js';
import { primerFor } from '../../host/primer.js';
import { distPath } from '../../install/build.js';
import { makePrivateDirectory } from '../../install/home.js';
import { openScratchHome } from '../../install/scratch-home.js';
import type { AgentCheck, Finding } from '../../protocol/harness-check.js';
import { newId } from '../../protocol/ids.js';
import { runtimeDirectory } from '../../store/notes.js';
import { findProgram } from '../../system/programs.js';
import { findFiles } from './files.js';
import { foundLacking, inMode, revised, type Found } from './finding.js';
import type { Subject } from './subject.js';

const MOST_VALUES = 12;

export async function checkHeadless(subject: Subject, program: string): Promise<AgentCheck & { findings: Finding[] }> {
  const { file, manifest, harness } = subject;
  const { abilities, options, optionsFault, toolsRead, route, chosen } = await probe(subject, program);
  const { agent, canResume, canLoad, canFork, logins } = abilities;
  const tools = { route, read: toolsRead };
  const found = inMode('headless', [
    ['program', 'seen', `${agent ?? program} speaks ACP and opened a session.`],
    ...findFiles(file, [...(manifest.tools?.args ?? []), ...Object.values(manifest.tools?.env ?? {})]),
    logins.length > 0 && ['logins', 'claimed', `It opened without a login, and offers: ${logins.join(', ')}.`],
    findTools(subject, tools),
    canResume || canLoad
      ? ['resume', 'claimed', `It keeps its conversation at a revival, by session/${canResume ? 'resume' : 'load'}.`]
      : ['resume', 'lacks', 'It cannot resume a conversation, so each revival starts afresh.'],
    canFork
      ? ['fork', 'claimed', 'It can be forked, by session/fork.']
      : ['fork', 'lacks', 'It offers no session/fork, so it cannot be forked.'],
    ['approval', 'unknown', 'Only a turn shows whether it asks before it runs a command.'],
    ...options.map(describeOption),
    optionsFault
      ? ['options', 'failed', `It would not launch: ${optionsFault}. Fix [options], or the arguments.`]
      : chosen.length > 0
        ? ['options', 'seen', `It took ${chosen.join(', ')}.`]
        : options.length === 0 && ['options', 'lacks', 'It offers none.'],
  ]);
  const findings = revised(found, inMode('headless', foundLacking(harness.headless?.lacks)));
  return {
    agent,
    canResume,
    canLoad,
    canFork,
    logins,
    tools,
    options: options.map(({ method, ...option }) => option),
    findings,
  };
}

/** The agent gets an identity in an empty home, so nothing that it starts can act in the user's. */
async function probe(
  { manifest, harness, env, argv, cwd = process.cwd(), signal }: Subject,
  program: string,
): Promise<Probed & { route: AgentCheck['tools']['route']; chosen: string[] }> {
  harness.headless?.readArgv(argv);
  const { home, remove } = openScratchHome('nexus-check-');
  try {
    const [sessionId, runtime, assets] = [newId('s'), newId('r'), distPath('runtime')];
    const identity = { NEXUS_HOME: home, NEXUS_SESSION_ID: sessionId, NEXUS_TOKEN: 'none', NEXUS_RUNTIME: runtime };
    const mcp = mcpCommand(assets, identity);
    const scratch = makePrivateDirectory(join(runtimeDirectory(home, sessionId, runtime), 'scratch'));
    const primer = primerFor({ name: 'check', sessionId, project: null, role: null });
    const profile = profileFor(
      { program, argv, env, mcp, scratch, primer, asset: (name) => join(assets, name) },
      manifest,
    );
    const route = manifest.tools?.shell ? 'shell' : profile.bringsMcp ? 'manifest' : 'mcpServers';
    const place = manifest.command.cwd ?? cwd;
    const trial = { cwd: place, env: { ...env, PWD: place, ...identity }, mcp, awaitsTools: route !== 'shell', signal };
    const chosen = Object.entries(profile.options ?? {}).map(([key, value]) => `${key} = ${value}`);
    return { ...(await probeAcp(profile, trial)), route, chosen };
  } finally {
    remove();
  }
}

function findTools({ env }: Subject, { route, read }: AgentCheck['tools']): Found {
  if (route === 'shell')
    return findProgram('nexus', env)
      ? ['tools', 'claimed', 'It is told to run the nexus command in its shell. Add --turn to prove it.']
      : ['tools', 'failed', 'It is told to run the nexus command, which is not on PATH. Add it there.'];
  const by = route === 'manifest' ? "by its manifest's [tools]" : 'in mcpServers';
  if (read) return ['tools', 'seen', `It started the Nexus MCP server, given ${by}, and read its tools.`];
  return [
    'tools',
    'unknown',
    `It did not read the Nexus tools, given ${by}. Unless it does at its first turn, which --turn shows, it has none. ${adviseOnTools('headless')}`,
  ];
}

function describeOption({ id, category = id, current, choices }: OfferedOption): Found {
  // A choice is made by its value or its name, and some values are whole URLs.
  const values = choices.map(({ value, name }) => (name && String(value).includes('://') ? name : String(value)));
  const now = values[choices.findIndex(({ value }) => value === current)] ?? current ?? 'not set';
  const rest = values.length > MOST_VALUES ? `, and ${values.length - MOST_VALUES} more that --json lists` : '';
  const name = category === id ? id : `${id} (${category})`;
  return ['option', 'seen', `${name} is ${now}, of: ${values.slice(0, MOST_VALUES).join(', ')}${rest}`];
}
