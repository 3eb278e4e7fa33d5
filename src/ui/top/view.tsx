import { Box, Transform } from 'ink';
import type { ReactNode } from 'react';
import { cut } from './cells.js';
import { EDGE, type Frame, type Panel } from './frame.js';

export function View({ frame: { size, bands } }: { frame: Frame }): ReactNode {
  return (
    <Box flexDirection="column" width={size.width} paddingX={EDGE}>
      {bands.map((panels, band) => (
        <Box key={band} columnGap={1}>
          {panels.map((panel, index) => (
            <Lines key={index} {...panel} />
          ))}
        </Box>
      ))}
    </Box>
  );
}

/** Ink keeps every text that it has measured for good. So it measures a placeholder, and the lines go in afterwards. */
function Lines({ width, lines }: Panel): ReactNode {
  return (
    <Box width={width} flexShrink={0}>
      <Transform transform={(_, row) => cut(lines[row] ?? '', width)}>{lines.map(() => '.').join('\n')}</Transform>
    </Box>
  );
}
