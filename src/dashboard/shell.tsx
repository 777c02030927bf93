import { ActionIcon, Anchor, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { Link, NavLink, Outlet, useRouteError } from "react-router";
import { useServer } from "./api/queries.js";
import icon from "./icon.svg";
import { Page } from "./parts/page.js";
import { Empty, Failure } from "./parts/status.js";

export function Shell(): ReactNode {
  const { data: server } = useServer();
  return (
    <>
      <header className="masthead">
        <Link to="/" className="brand" title={server && `Version ${server.version}`}>
          <img src={icon} alt="" width={22} height={22} />
          shaderopt
        </Link>
        <nav aria-label="Pages">
          <NavLink to="/">Submit</NavLink>
          <NavLink to="/jobs">Jobs</NavLink>
          <NavLink to="/batches">Batches</NavLink>
          <NavLink to="/trends">Trends</NavLink>
        </nav>
        <nav aria-label="Server">
          {server?.hasQueueView && <a href="queue">Queue</a>}
          <a href="docs">API</a>
        </nav>
        <SchemeToggle />
      </header>
      <main>
        <Outlet />
      </main>
    </>
  );
}

function SchemeToggle(): ReactNode {
  // Mantine would hold transitions off with a <style> element.
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const isDark = useComputedColorScheme() === "dark";
  return (
    <ActionIcon variant="default" aria-label={isDark ? "Light theme" : "Dark theme"} onClick={toggleColorScheme}>
      {isDark ? <Sun size={16} /> : <Moon size={16} />}
    </ActionIcon>
  );
}

export function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <Empty>
        Nothing is at this address. <Anchor href="#/">Submit a shader</Anchor>.
      </Empty>
    </Page>
  );
}

export function PageFailure(): ReactNode {
  return (
    <Page title="The page failed">
      <Failure title="Reload to try again" error={useRouteError() as Error} />
    </Page>
  );
}
