from ftn.driver.main import run

run()
