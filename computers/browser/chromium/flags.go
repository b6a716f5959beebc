package chromium

import (
	"fmt"
	"strings"
)

var commonFlags = []string{
	"--remote-debugging-pipe",
	"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--use-mock-keychain", "--mute-audio",
	"--deny-permission-prompts",

	// Every byte goes through the proxy, and the browser asks for nothing on its own account.
	"--proxy-bypass-list=<-loopback>", "--disable-quic", "--no-pings",
	"--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--webrtc-ip-handling-policy=disable_non_proxied_udp",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
	"--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-domain-reliability",
	"--disable-client-side-phishing-detection", "--disable-breakpad", "--disable-field-trial-config",

	// Sites are kept apart, and no page comes back without a request that can be judged.
	"--site-per-process", "--disable-back-forward-cache",

	// Every tab runs at full speed and takes input at once.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows",
	"--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-prompt-on-repost",
	"--allow-pre-commit-input",
	"--disable-smooth-scrolling",

	// Fewer processes, and no need of a large /dev/shm. Graphics keep their own process: it runs pages' shaders,
	// and it changes its environment as it starts, which now and then crashes a browser that shares it.
	"--disable-gpu", "--disable-dev-shm-usage",
	"--enable-features=NetworkServiceInProcess2," + noPrefetch,

	// As on a desktop, there is WebGL, drawn in software, and a mouse.
	"--enable-unsafe-swiftshader",
	"--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",

	"--enable-aggressive-domstorage-flushing", "--disk-cache-size=104857600", "--force-color-profile=srgb",
	"--disable-blink-features=AutomationControlled",
}

// noPrefetch leaves no room for the prefetches of speculation rules, which request pages
// that nobody has opened and cannot be held for the policy. They have no switch of their own.
const noPrefetch = "PrefetchSchedulerTesting:" +
	"kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0"

var disabledFeatures = []string{
	// These delay input or cost a process.
	"DeferRendererTasksAfterInput", "PaintHolding", "SpareRendererForSitePerProcess", "RenderDocument",
	// These load pages that nobody asked for, or other than the one asked for.
	"Prerender2", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable",
	// These call Google.
	"AutofillServerCommunication", "OptimizationHints", "MediaRouter", "Translate", "NetworkTimeServiceQuerying",
	"PreconnectToSearch", "AimEnabled",
}

// nowhere is a port that Chromium refuses to dial. The services of the full browser that no flag turns off
// are sent there.
const nowhere = "http://localhost:1/"

var fullBrowserFlags = []string{
	"--no-startup-window", "--hide-crash-restore-bubble", "--disable-search-engine-choice-screen",
	"--disable-popup-blocking",
	"--gaia-url=" + nowhere, "--gcm-checkin-url=" + nowhere, "--component-updater=url-source=" + nowhere,
}

func (o Options) flags(sandbox bool) []string {
	flags := append([]string{
		"--user-data-dir=" + o.Profile,
		"--proxy-server=http://" + o.Proxy,
		fmt.Sprintf("--window-size=%d,%d", o.Width, o.Height),
		"--disable-features=" + strings.Join(disabledFeatures, ","),
	}, commonFlags...)
	if !isShell(o.Executable) {
		flags = append(flags, fullBrowserFlags...)
	}
	if !o.Full {
		flags = append(flags, "--headless")
	}
	if !sandbox {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}
