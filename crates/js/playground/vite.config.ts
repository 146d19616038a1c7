import { defineConfig } from 'vite';

export default defineConfig({
  // With relative addresses, the site works from any folder of any host.
  base: './',
  build: { outDir: '../build/playground', emptyOutDir: true, chunkSizeWarningLimit: 1000 },
});
