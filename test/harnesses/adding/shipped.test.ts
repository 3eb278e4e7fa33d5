import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'toml';
import { expect, test } from 'vitest';
import { shippedRecipe } from '../../../src/harnesses/adding/recipes.js';
import { shippedManifests } from '../../../src/harnesses/manifests/shipped.js';
import { manifest } from '../../../src/protocol/manifest.js';
import { PACKAGE_NAMES, PACKAGE_VERSION } from '../../../src/protocol/packages.js';
import { REPOSITORY } from '../../support/world.js';

test.for(shippedManifests(join(REPOSITORY, 'dist/manifests')))('$id can be downloaded whole', ({ id, file }) => {
  const recipe = shippedRecipe(id, readFileSync(file, 'utf8'));
  expect(recipe.tested).toBe(true);
  expect(recipe.downloads.flatMap(({ programs }) => programs).sort()).toEqual(recipe.programs.toSorted());
  for (const download of recipe.downloads.filter((each) => each.kind !== 'archive')) {
    expect(download.package).toMatch(PACKAGE_NAMES[download.kind]);
    expect(download.version).toMatch(PACKAGE_VERSION);
  }

  const moved = recipe.write(new Map(recipe.programs.map((name) => [name, `/there/${name}`])));
  const [before, after] = [recipe.write(new Map()), moved].map((text) => manifest.parse(parse(text)));
  expect(after!.command.program).toBe(`/there/${before!.command.program}`);
  const headed = before!.headed && { ...before!.headed, program: before!.headed.program?.replace(/^/, '/there/') };
  expect({ ...after, command: null }).toEqual({ ...before, headed, command: null });
});
