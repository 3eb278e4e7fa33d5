// Builds the web page into dist/page/.
import { cpSync } from 'node:fs';
import { build, type Plugin } from 'esbuild';

/** The page shares wording with the terminal, and uses none of the part that needs Node. */
const withoutNode: Plugin = {
  name: 'without-node',
  setup: (esbuild) => esbuild.onResolve({ filter: /^node:/ }, () => ({ external: true, sideEffects: false })),
};

export async function buildPage(): Promise<void> {
  await build({
    entryPoints: [
      { in: 'src/web/page/main.tsx', out: 'page' },
      { in: 'src/web/page/styles/index.css', out: 'page' },
    ],
    outdir: 'dist/page',
    bundle: true,
    minify: true,
    format: 'iife',
    target: ['chrome111', 'firefox115', 'safari16.4'],
    logLevel: 'warning',
    plugins: [withoutNode],
  });
  cpSync('src/web/page/static', 'dist/page', { recursive: true });
}
