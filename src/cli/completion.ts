import { existsSync, readdirSync } from 'node:fs';
import type { Command } from '@oclif/core';
import { occupiedPanes } from '../backends/tmux/occupied.js';
import { shippedManifests } from '../harnesses/manifests/shipped.js';
import { BUILT_IN } from '../harnesses/registry.js';
import { paths } from '../install/home.js';
import { THIS_MACHINE } from '../protocol/address.js';
import { NexusError } from '../protocol/errors.js';
import { LIMIT_WORDS } from '../protocol/choices.js';
import { labelOf } from '../protocol/names.js';
import { withoutScope } from '../protocol/scopes.js';
import { readDescriptors } from '../store/descriptors.js';
import { peekDevices } from '../store/devices.js';
import { peekMachines } from '../store/machines.js';
import { listManifestFiles } from '../store/manifests.js';
import { openTaskIds } from '../store/tasks.js';

// Each script hands the words up to the cursor back to Nexus, and falls back to file names.
const SCRIPTS: Record<string, string> = {
  bash: `_nexus() {
  local IFS=$'\\n' word
  COMPREPLY=()
  while read -r word; do
    [[ -n $word ]] && printf -v word %q "$word" && COMPREPLY+=("$word")
  done <<<"$(nexus autocomplete --words "\${COMP_WORDS[*]:0:COMP_CWORD+1}" 2>/dev/null)"
}
complete -o default -F _nexus nexus`,
  zsh: `_nexus() {
  local -a found
  found=(\${(f)"$(nexus autocomplete --words "\${(F)words[1,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _nexus nexus`,
};

export function completionScript(shell: string): string {
  if (shell === 'bash' || shell === 'zsh') return SCRIPTS[shell] ?? '';
  throw new NexusError('bad_usage', `There is no completion for ${JSON.stringify(shell)}. Name bash or zsh.`);
}

/** What the last word of a command line could be. It starts no daemon. */
export function complete(commands: Command.Loadable[], home: string, [, ...words]: string[]): string[] {
  // The shell hands it over as typed, and a worktree's name may have spaces.
  let partial = (words.pop() ?? '').replace(/\\(.)/g, '$1');
  // bash may make a word of "@" too. It then replaces from that on, so a candidate has to start there.
  let kept = '';
  if (partial === '@' || words.at(-1) === '@') {
    if (partial !== '@') partial = `${words.pop()}${partial}`;
    kept = words.pop() ?? '';
    partial = kept + partial;
  }
  // bash makes a word of each "=".
  const before = words
    .join('\n')
    .replace(/\n([=@])\n/g, '$1')
    .split('\n')
    .filter((word) => word !== '' && word !== '=');
  return [...new Set(candidates(commands, home, before, partial))].flatMap((word) =>
    word.startsWith(partial) ? word.slice(kept.length) : [],
  );
}

function candidates(commands: Command.Loadable[], home: string, words: string[], partial: string): string[] {
  const line = words.map((word) => `${word}:`).join('');
  const command = commands.filter(({ id }) => line.startsWith(`${id}:`)).sort((a, b) => b.id.length - a.id.length)[0];
  const below = commands.flatMap(({ id }) => (id.startsWith(line) && id.split(':')[words.length]) || []);
  if (!command || (below.length > 0 && !partial.startsWith('-'))) return below;

  const plain: string[] = [];
  let awaitingValue: Command.Flag.Cached | undefined;
  for (const word of words.slice(command.id.split(':').length)) {
    const flag = Object.values(command.flags).find(({ name, char }) => word === `--${name}` || word === `-${char}`);
    if (!awaitingValue && !word.startsWith('-')) plain.push(word);
    awaitingValue = !awaitingValue && flag?.type === 'option' && flag.name !== 'worktree' ? flag : undefined;
  }
  if (['launch', 'run'].includes(command.id) && plain.length > 0) return [];
  if (awaitingValue?.type === 'option')
    return [...(awaitingValue.options ?? valuesOf(awaitingValue.name, home, partial))];
  if (partial.startsWith('-')) return Object.values(command.flags).flatMap(spellingsOf);
  const kinds = Object.keys(command.args);
  const kind = kinds[command.strict === false ? Math.min(plain.length, kinds.length - 1) : plain.length];
  if (command.id === 'harness:add') return kind ? shippedManifests().map(({ id }) => id) : [];
  const isMachine = kind === 'name' && ['machine:connect', 'machine:rm'].includes(command.id);
  return valuesOf(isMachine ? 'machine' : kind, home, partial).filter((value) => !plain.includes(value));
}

function spellingsOf(flag: Command.Flag.Cached): string[] {
  if (flag.hidden) return [];
  return flag.type === 'boolean' && flag.allowNo ? [`--${flag.name}`, `--no-${flag.name}`] : [`--${flag.name}`];
}

function farLabels(home: string): string[] {
  return peekMachines(home).flatMap(({ name, entries }) =>
    entries.map(({ agent }) => labelOf({ ...agent, machine: name })),
  );
}

/** A bare name is offered once its start has been typed, so that no list has each agent twice. */
function withBareNames(labels: string[], partial: string): string[] {
  return labels.map((label) => (label.startsWith(partial) ? label : withoutScope(label)));
}

function valuesOf(kind: string | undefined, home: string, partial: string): string[] {
  if (kind === 'agent')
    return withBareNames(
      [...readDescriptors(home).files.map(({ data }) => labelOf(data)), ...farLabels(home)],
      partial,
    );
  if (kind === 'pane') return occupiedPanes();
  if (kind === 'revoke') return peekDevices(home).map(({ id }) => id);
  if (kind === 'machine') return peekMachines(home).map(({ name }) => name);
  if (kind === 'on') return [...peekMachines(home).flatMap(({ name, route }) => (route ? name : [])), THIS_MACHINE];
  if (kind === 'task' || kind === 'after') return openTaskIds(home);
  if (kind === 'work')
    return [
      ...openTaskIds(home),
      ...withBareNames(
        readDescriptors(home).files.flatMap(({ data }) => (data.worktree ? labelOf(data) : [])),
        partial,
      ),
    ];
  if (kind === 'project' || kind === 'role') return readDescriptors(home).files.flatMap(({ data }) => data[kind] ?? []);
  if (kind === 'harness') return [...BUILT_IN, ...listManifestFiles(paths.manifests(home))].map(({ id }) => id);
  if (kind === 'on-limit') return [...LIMIT_WORDS, ...valuesOf('harness', home, partial)];
  if (kind === 'worktree' && existsSync(paths.worktrees(home))) return readdirSync(paths.worktrees(home));
  return kind === 'shell' ? Object.keys(SCRIPTS) : [];
}
