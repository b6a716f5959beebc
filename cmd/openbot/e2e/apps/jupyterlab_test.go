//go:build apps

package apps

import (
	"net/http"
	"path/filepath"
	"strconv"
	"testing"
)

// jupyterLab is a JupyterLab with an empty folder.
type jupyterLab struct {
	site     string
	contents api
}

func startJupyterLab(t *testing.T) jupyterLab {
	dir := t.TempDir()
	port := freePort()
	settings := filepath.Join(dir, ".jupyter/lab/user-settings/@jupyterlab")
	writeFile(t, filepath.Join(settings, "apputils-extension/notification.jupyterlab-settings"),
		`{"fetchNews": "false", "checkForUpdates": false}`)
	start(t, port, command(dir, installed(t, "python/bin/jupyter-lab"), "--no-browser", "--allow-root",
		"--ip=127.0.0.1", "--port="+port, "--ServerApp.root_dir="+t.TempDir(), "--IdentityProvider.token="+password,
		"--LabApp.extension_manager=readonly"))
	site := "http://127.0.0.1:" + port
	return jupyterLab{site: site, contents: api{url: site + "/api/contents/", authorization: "token " + password}}
}

func TestJupyterLab(t *testing.T) {
	t.Parallel()
	j := startJupyterLab(t)
	o := openOffice(t, j.site)
	o.saveLogin("", func(c *coworker) {
		c.open("/login")
		c.call("sign_in", object{"passwordRef": c.find(textbox("Password or token*")), "submit": true})
	})

	o.job("run a notebook and save its results", func(t *testing.T, c *coworker) {
		j.newNotebook(t, "totals.ipynb", "sales = [120, 80, 45]", "print('total', sum(sales))")

		c.open("/lab/workspaces/totals/tree/totals.ipynb")
		c.waitFor("Idle")
		c.click(menuitem("Run"))
		c.click(named("Run All Cells"))
		c.waitFor("total 245")
		c.press("Control+s")

		expect(t, "total 245\n", func() string { return j.printed(t, "totals.ipynb") })
	})

	o.job("rewrite a cell and run it", func(t *testing.T, c *coworker) {
		j.newNotebook(t, "rates.ipynb", "print('to do')")

		c.open("/lab/workspaces/rates/tree/rates.ipynb")
		c.waitFor("Idle")
		c.write(textbox("*").showing("print('to do')"),
			"for rate in (5, 20):\n    print(f'{rate}%:', 2 * rate)\nprint('done')")
		c.press("Control+Enter")
		c.waitFor("20%: 40")
		c.press("Control+s")

		expect(t, "5%: 10\n20%: 40\ndone\n", func() string { return j.printed(t, "rates.ipynb") })
	})

	o.job("upload a file and rename it from its menu", func(t *testing.T, c *coworker) {
		c.isGiven("export.csv", "month,sales\nMay,120\n")

		c.open("/lab/workspaces/files")
		c.upload(button("Upload Files"), "export.csv")
		c.rightClick(named("*export.csv*"))
		c.click(menuitem("Rename*"))
		c.enter(textbox("*").showing("export.csv"), "may.csv")

		expect(t, "month,sales\nMay,120\n", func() string {
			_, answer := j.contents.send(t, http.MethodGet, "may.csv", nil)
			return decode[struct{ Content string }](t, answer).Content
		})
	})
}

func (j jupyterLab) newNotebook(t *testing.T, name string, sources ...string) {
	var cells []object
	for i, source := range sources {
		cells = append(cells, object{"id": strconv.Itoa(i), "cell_type": "code", "source": source,
			"metadata": object{}, "outputs": []object{}, "execution_count": nil})
	}
	kernel := object{"name": "python3", "display_name": "Python 3"}
	notebook := object{"nbformat": 4, "nbformat_minor": 5, "cells": cells, "metadata": object{"kernelspec": kernel}}
	j.contents.do(t, http.MethodPut, name, object{"type": "notebook", "content": notebook})
}

// printed is the output of all the cells of a saved notebook. While it is being saved there may be none.
func (j jupyterLab) printed(t *testing.T, name string) (output string) {
	type cell struct{ Outputs []struct{ Text string } }
	_, answer := j.contents.send(t, http.MethodGet, name, nil)
	for _, saved := range decode[struct{ Content struct{ Cells []cell } }](t, answer).Content.Cells {
		for _, part := range saved.Outputs {
			output += part.Text
		}
	}
	return output
}
