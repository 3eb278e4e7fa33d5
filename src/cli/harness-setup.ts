import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { adapterDirectory } from '../harnesses/adapters.js';
import { BUILT_IN, builtInHarness } from '../harnesses/registry.js';
import { makePrivateDirectory, paths } from '../install/home.js';
import { NexusError } from '../protocol/errors.js';
import { listManifestFiles, readManifest } from '../store/manifests.js';
import { didYouMean } from '../text/suggest.js';
import type { CommandContext } from './context.js';

export async function setUpHarness({ nexus, out }: CommandContext, text: string): Promise<void> {
  const { home } = nexus.calls.caller;
  const file = listManifestFiles(paths.manifests(home)).find(({ id }) => id === text.toLowerCase())?.file;
  const harness =
    builtInHarness(text.toLowerCase()) ?? builtInHarness((file && readManifest(file, BUILT_IN).extends) ?? '');
  if (!harness) {
    const hint = didYouMean(
      text,
      BUILT_IN.map(({ id }) => id),
    );
    throw new NexusError(
      'no_such_harness',
      `There is no built-in harness or profile ${JSON.stringify(text)}.${hint} Any other manifest needs no setup.`,
    );
  }
  const { id } = harness;
  const adapter = harness.headless?.adapter;
  if (!adapter)
    return out.print({ id, adapter: null }, () => `${id} speaks ACP by itself, so there is nothing to set up.`);

  const directory = makePrivateDirectory(adapterDirectory(home, id));
  const wanted = `${adapter.package}@${adapter.version}`;
  out.note(`Installing ${wanted} in ${directory}…`);
  writeFileSync(
    join(directory, 'package.json'),
    JSON.stringify({ private: true, dependencies: { [adapter.package]: adapter.version } }),
    { mode: 0o600 },
  );
  // The optional packages are copies of the vendor's CLI, and the adapter is pointed at the user's own.
  const flags = [
    '--prefix',
    directory,
    '--omit=optional',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  const { failed, stderr, shortMessage } = await execa('npm', ['install', ...flags], {
    stdin: 'ignore',
    reject: false,
  });
  if (failed)
    throw new NexusError(
      'not_possible',
      `npm could not install ${wanted}. Fix this, then try again:\n${stderr || shortMessage}`,
    );
  out.print(
    { id, adapter: { ...adapter, directory } },
    () => `Installed. "nexus launch --headless ${id}" can use it now.`,
  );
}
