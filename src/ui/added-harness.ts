import type { AddHarnessOptions } from '../client/options.js';
import { paths } from '../install/home.js';
import type { AddedHarness, AddedProgram } from '../protocol/adding.js';
import { describeDownload, installCommand, typed } from '../text/downloads.js';
import type { Paint } from '../text/paint.js';
import { printable } from '../text/strings.js';
import { modesOf } from './harnesses.js';
import { factTable } from './table.js';

const FROM = { path: 'on your PATH', given: 'as given', download: 'downloaded' };

export function describeAdded(added: AddedHarness, asked: AddHarnessOptions, home: string, paint: Paint): string {
  const { id, tested, version, args, env, programs } = added;
  if (added.outcome === 'builtin') {
    const missing = programs.flatMap(({ name, path }) => (path ? [] : `Install it, and put "${name}" on PATH. `));
    return `${id} is built in, so there is nothing to add. ${missing.join('')}Next: nexus launch ${id}`;
  }
  const facts = {
    tested: tested ? `with ${version}` : `no: it is untested, made from the registry's entry for version ${version}`,
    modes: modesOf(added),
    program: programs.map(describeProgram).join('\n'),
    arguments: typed(args) || 'none',
    variables: Object.entries(env)
      .map(([name, value]) => `${name}=${typed([value])}`)
      .join('\n'),
    backup: added.backup,
  };
  const warnings = added.warnings.map((warning) => paint('yellow', printable(warning)));
  const steps = [
    ...(programs.every(({ path }) => path) ? [] : [howToInstall(added, asked, home)]),
    ...(added.file ? [nextStep(added)] : []),
  ];
  return [printable(headline(added)), factTable(facts, paint), ...warnings, ...steps.map(printable)].join('\n\n');
}

function headline({ id, name, outcome, file }: AddedHarness): string {
  const agent = name === id ? id : `${id} (${name})`;
  if (outcome === 'needs_program') return `${agent} was not added, since its program is missing.`;
  return outcome === 'unchanged' ? `${agent} is added already: ${file}` : `Added ${agent}: ${file}`;
}

function describeProgram({ name, path, from }: AddedProgram): string {
  return from ? `${path} (${FROM[from]})` : `${name} (missing)`;
}

function nextStep({ id, tested, headed }: AddedHarness): string {
  const launch = `nexus launch ${headed ? '' : '--headless '}${id}`;
  return tested ? `Next: ${launch}` : `Next: nexus harness check ${id}\nThen: ${launch}`;
}

function howToInstall(added: AddedHarness, asked: AddHarnessOptions, home: string): string {
  const { id, downloads, outcome } = added;
  const again = outcome === 'needs_program' ? ', and add it again (with --program PATH, if it is not found)' : '';
  if (downloads.length === 0) return `It has no download for this machine. Install it yourself${again}.`;
  const command = [
    ...['nexus', 'harness', 'add', id, '--download'],
    ...(downloads.some((each) => each.kind === 'archive' && !each.sha256) ? ['--unverified'] : []),
    ...(asked.ignorePath ? ['--ignore-path'] : []),
    ...(asked.program === undefined ? [] : ['--program', asked.program]),
    ...(asked.registry === undefined || added.source !== 'registry' ? [] : ['--registry', asked.registry]),
  ];
  const byHand = downloads.flatMap(installCommand);
  return [
    `Nothing was downloaded. To put it in ${paths.programs(home)}, run:`,
    `  ${typed(command)}`,
    'That fetches:',
    ...downloads.map((download) => `  ${describeDownload(download)}`),
    `Or install it yourself${again}${byHand.length > 0 ? ':' : '.'}`,
    ...byHand.map((line) => `  ${line}`),
  ].join('\n');
}
