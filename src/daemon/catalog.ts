import { isDeepStrictEqual } from 'node:util';
import type { Harness } from '../harnesses/harness.js';
import { harnessFromManifest } from '../harnesses/manifests/harness.js';
import { shippedManifests } from '../harnesses/manifests/shipped.js';
import { BUILT_IN, builtInHarness } from '../harnesses/registry.js';
import { paths } from '../install/home.js';
import type { HarnessInfo } from '../protocol/harness-info.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import { HARNESS_ID, type Manifest } from '../protocol/manifest.js';
import { listManifestFiles, readManifest } from '../store/manifests.js';
import { findProgram, type Environment } from '../system/programs.js';
import { didYouMean } from '../text/suggest.js';
import type { Events } from './events.js';

export interface CatalogEntry {
  harness: Harness;
  manifest: Manifest | null;
}

interface ManifestState {
  id: string;
  file: string;
  /** The last good version. */
  manifest: Manifest | null;
  error: string | null;
}

/** The harnesses that can be launched: the built-in ones and the user's manifests. */
export class Catalog {
  #states: ManifestState[] = [];

  constructor(
    private readonly home: string,
    private readonly events: Events,
  ) {}

  /** Reads the manifests again. Each use does so too, since a command may beat the watcher. */
  reload(): void {
    const files = listManifestFiles(paths.manifests(this.home));
    const states = files.map(({ id, file }) => {
      const twin = files.find((other) => other.id === id)?.file;
      return this.#read(id, file, twin === file ? undefined : twin);
    });
    if (isDeepStrictEqual(states, this.#states)) return;
    this.#states = states;
    this.events.emit('harnesses');
  }

  find(text: string): CatalogEntry {
    const id = text.toLowerCase();
    const harness = builtInHarness(id);
    if (harness) return { harness, manifest: null };
    this.reload();
    const { manifest, error } = this.#states.find((state) => state.id === id) ?? {};
    if (manifest) return { harness: harnessFromManifest(id, manifest), manifest };
    if (error) throw new NexusError('bad_file', error);
    const shipped = shippedManifests();
    if (shipped.some((each) => each.id === id))
      throw new NexusError(
        'no_such_harness',
        `There is no manifest for ${id} yet. Add it with "nexus harness add ${id}".`,
      );
    const hint = didYouMean(
      id,
      [...BUILT_IN, ...this.#states, ...shipped].map((known) => known.id),
    );
    throw new NexusError(
      'no_such_harness',
      `There is no harness ${JSON.stringify(text)}: none is built in, and it has no manifest in ${paths.manifests(this.home)}.${hint} "nexus harness list" shows them all, and with --available those that you can add.`,
    );
  }

  /** The TUIs of manifests, with the shipped ones that have not been added. */
  manifestTuis(): Harness[] {
    this.reload();
    const shipped = shippedManifests().map(({ id, file }) => ({ id, manifest: readManifest(file, BUILT_IN) }));
    return [...this.#states, ...shipped].flatMap(({ id, manifest }) =>
      manifest?.headed ? harnessFromManifest(id, manifest) : [],
    );
  }

  list(env: Environment): HarnessInfo[] {
    return [
      ...BUILT_IN.map((harness) => describe(harness.id, 'builtin', harness, env, null)),
      ...this.#states.map(({ id, manifest, error }) =>
        describe(
          id,
          'manifest',
          manifest && harnessFromManifest(id, manifest),
          { ...env, ...manifest?.command.env },
          error,
        ),
      ),
    ];
  }

  #read(id: string, file: string, twin: string | undefined): ManifestState {
    const fault = faultOfId(id, twin);
    if (fault) return { id, file, manifest: null, error: `${file}: ${fault} Rename the file.` };
    try {
      return { id, file, manifest: readManifest(file, BUILT_IN), error: null };
    } catch (error) {
      const lastGood = this.#states.find((state) => state.file === file)?.manifest ?? null;
      return { id, file, manifest: lastGood, error: messageOf(error) };
    }
  }
}

function describe(
  id: string,
  source: HarnessInfo['source'],
  harness: Harness | null,
  env: Environment,
  error: string | null,
): HarnessInfo {
  const modes = [harness?.headless, harness?.headed];
  const programs = [...new Set(modes.flatMap((mode) => (mode && (mode.program ?? harness?.program)) ?? []))];
  const missing = programs.filter((program) => !findProgram(program, env));
  return {
    id,
    source,
    extends: harness?.extends ?? null,
    headed: Boolean(harness?.headed),
    headless: Boolean(harness?.headless),
    tested: harness?.testedVersion !== undefined,
    testedVersion: harness?.testedVersion ?? null,
    installed: missing.length < programs.length,
    missing,
    error,
  };
}

function faultOfId(id: string, twin: string | undefined): string | undefined {
  if (builtInHarness(id) || id === 'other') return `"${id}" is the id of a built-in harness.`;
  if (!HARNESS_ID.test(id)) return `"${id}" is not a valid id: a letter, then up to 63 letters, digits, "-" or "_".`;
  return twin && `${twin} has the same id.`;
}
